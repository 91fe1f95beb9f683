//! The file's decisions, services, knowledge models and inputs, and what requires what.

use std::collections::HashMap;

use esteira_expr::excerpt;
use esteira_xml::attribute;
use roxmltree::Node as Xml;

use super::types::declared;
use super::{Reader, child, children, invalid, is_marked, key_of, name_of};
use crate::feel::ast::Node;
use crate::feel::types::Type;
use crate::feel::value::Name;
use crate::model::{Element, Logic, Model};
use crate::{Problem, decision_place};

const MOST_DECISIONS: usize = 2_000;
/// Keys and names go into the store's keys and rows.
const MAX_NAME: usize = 255;

/// The elements that an `href` can point to, by id, each with its position.
struct Targets<'a, 'i>(HashMap<&'a str, (usize, Xml<'a, 'i>)>);

impl<'a, 'i> Targets<'a, 'i> {
    fn new(elements: impl Iterator<Item = Xml<'a, 'i>>) -> Result<Self, Problem> {
        let mut targets = HashMap::new();
        for (index, element) in elements.enumerate() {
            let key =
                key_of(element).filter(|key| key.chars().count() <= MAX_NAME && esteira_expr::check_name(key).is_ok());
            let key = key.ok_or_else(|| {
                invalid(format!("Cada decisão e entrada precisa de um id de até {MAX_NAME} caracteres."))
            })?;
            if targets.insert(key, (index, element)).is_some() {
                return Err(invalid(format!("O id '{key}' aparece mais de uma vez no arquivo.")));
            }
        }
        Ok(Self(targets))
    }

    fn find(&self, references: impl Iterator<Item = Xml<'a, 'i>>) -> Result<Vec<(usize, Xml<'a, 'i>)>, Problem> {
        let find = |reference| {
            let href = attribute(reference, "href").unwrap_or_default();
            let target = self.0.get(href.rsplit('#').next().unwrap_or(href)).copied();
            target.ok_or_else(|| {
                invalid(format!("'{}' não está neste arquivo; importações não são suportadas", excerpt(href)))
            })
        };
        references.map(find).collect()
    }
}

fn positions(targets: &[(usize, Xml)]) -> Vec<usize> {
    targets.iter().map(|(index, _)| *index).collect()
}

/// What expressions call it.
fn variable_of(element: Xml) -> Result<Name, Problem> {
    name_of(child(element, "variable").unwrap_or(element))
        .or_else(|_| name_of(element))
        .or_else(|problem| key_of(element).map(Name::from).ok_or(problem))
}

impl Reader {
    pub(super) fn model(&mut self, root: Xml) -> Result<Model, Problem> {
        let elements = || children(root, "decision").chain(children(root, "decisionService"));
        if elements().nth(MOST_DECISIONS).is_some() {
            return Err(invalid(format!("O arquivo tem mais de {MOST_DECISIONS} decisões. Divida-o.")));
        }
        let (decisions, inputs) = (Targets::new(elements())?, Targets::new(children(root, "inputData"))?);
        let is_camunda_7 = is_marked(root, "camunda.org") && !is_marked(root, "Camunda Cloud");
        let mut model = Model { dates_may_have_times: is_camunda_7, ..Model::default() };
        for input in children(root, "inputData") {
            model.inputs.insert(variable_of(input)?, declared(input));
        }
        for item in children(root, "itemDefinition") {
            let name = name_of(item)?;
            let kind =
                self.item(item).map_err(|it| it.at(&format!("definição do tipo '{}'", excerpt(&name))).worded())?;
            model.types.insert(name, kind);
        }
        for knowledge in children(root, "businessKnowledgeModel") {
            let Some(logic) = child(knowledge, "encapsulatedLogic") else { continue };
            let function = self.within(&variable_of(knowledge)?, |reader| reader.function(logic))?;
            model.functions.insert(self.owner.clone(), function);
        }
        for element in elements() {
            self.within(key_of(element).unwrap_or_default(), |reader| {
                let compiled = match element.tag_name().name() {
                    "decision" => reader.decision(element, &decisions)?,
                    _ => reader.service(element, &decisions, &inputs, &mut model)?,
                };
                model.elements.push(compiled);
                Ok(())
            })?;
        }
        check_cycles(&model.elements)?;
        model.mentions_partial = self.mentions.iter().any(|name| &**name == "partial");
        Ok(model)
    }

    fn within<T>(&mut self, owner: &str, read: impl FnOnce(&mut Self) -> Result<T, Problem>) -> Result<T, Problem> {
        self.owner = owner.into();
        read(self).map_err(|problem| problem.at(&decision_place(owner)).worded())
    }

    fn element(&self, element: Xml, result: Type, required: Vec<usize>, logic: Logic) -> Result<Element, Problem> {
        let name = attribute(element, "name").map(|name| name.chars().take(MAX_NAME).collect());
        Ok(Element { key: self.owner.clone(), name, variable: variable_of(element)?, result, required, logic })
    }

    fn decision<'a, 'i>(&mut self, decision: Xml<'a, 'i>, decisions: &Targets<'a, 'i>) -> Result<Element, Problem> {
        let required = children(decision, "informationRequirement").filter_map(|it| child(it, "requiredDecision"));
        let required = positions(&decisions.find(required)?);
        let logic = self.all_in(decision)?.pop().map_or(Logic::Missing, Logic::Expression);
        if let Logic::Missing = logic {
            self.warn("decision_without_logic", "não há tabela nem expressão para avaliar".to_owned());
        }
        self.element(decision, declared(decision), required, logic)
    }

    /// Also adds it to the model's functions.
    fn service<'a, 'i>(
        &mut self,
        service: Xml<'a, 'i>,
        decisions: &Targets<'a, 'i>,
        inputs: &Targets<'a, 'i>,
        model: &mut Model,
    ) -> Result<Element, Problem> {
        let (data, given) =
            (inputs.find(children(service, "inputData"))?, decisions.find(children(service, "inputDecision"))?);
        let parameters = data.iter().chain(&given).map(|(_, it)| Ok((variable_of(*it)?, declared(*it))));
        let function =
            Node::function(parameters.collect::<Result<_, Problem>>()?, Node::Service(model.elements.len()), &[]);
        model.functions.insert(variable_of(service)?, function);
        let outputs = positions(&decisions.find(children(service, "outputDecision"))?);
        self.element(service, Type::Any, outputs, Logic::Service(positions(&given)))
    }
}

/// Takes away the decisions that nothing left requires. Whatever remains is in a cycle, or is required by one.
fn check_cycles(elements: &[Element]) -> Result<(), Problem> {
    let mut requirers = vec![0_usize; elements.len()];
    elements.iter().flat_map(|element| &element.required).for_each(|index| requirers[*index] += 1);
    let mut free: Vec<_> = (0..elements.len()).filter(|index| requirers[*index] == 0).collect();
    while let Some(index) = free.pop() {
        for required in &elements[index].required {
            requirers[*required] -= 1;
            free.extend((requirers[*required] == 0).then_some(*required));
        }
    }
    match elements.iter().zip(requirers).find(|(element, requirers)| *requirers > 0 && !element.required.is_empty()) {
        Some((element, _)) => {
            Err(invalid("as decisões exigidas formam um ciclo").at(&decision_place(&element.key)).worded())
        }
        None => Ok(()),
    }
}
