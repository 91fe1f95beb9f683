//! Builds a case: its definitions, then the plan items that use them, then what joins those.

use std::collections::HashMap;

use esteira_expr::excerpt;

use super::{control, criteria, definitions, guards, nesting};
use crate::cmmn::plan::{ItemIndex, PLAN_MODEL, Plan, PlanItem, Role};
use crate::elements::Kind;
use crate::evaluate::identifier;
use crate::model::{Body, Model, ModelKind, Node, NodeIndex};
use crate::read::{Element, Reader};

pub(super) struct Builder<'r, 'x> {
    pub(super) reader: &'r mut Reader<'x>,
    pub(super) plan: Plan,
    nodes: Vec<Node>,
    /// By id. A plan fragment has no node. Nor has what was refused, and what points at that gets no second finding.
    definitions: HashMap<&'x str, (Element<'x>, Option<NodeIndex>)>,
    pub(super) items: HashMap<&'x str, Option<ItemIndex>>,
    /// The element of each item.
    pub(super) placed: Vec<Element<'x>>,
    pub(super) sentries: Vec<Element<'x>>,
    stages: Vec<(Element<'x>, NodeIndex)>,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, case: Element<'x>) -> Option<Model> {
    let key = reader.unique_id(case)?.to_owned();
    let plan_model = case.child("casePlanModel");
    let plan_model = plan_model.or_else(|| reader.error(case, "missing_plan_model", "falta o casePlanModel"))?;
    let plan = Plan {
        initiator: reader.setting(case, "initiatorVariableName").and_then(|name| reader.variable_name(case, name)),
        form_key: reader.setting(plan_model, "formKey").and_then(|key| reader.valid(plan_model, identifier(key))),
        ..Plan::default()
    };
    let (definitions, items) = (HashMap::new(), HashMap::new());
    let (nodes, placed, sentries, stages) = Default::default();
    let mut builder = Builder { reader, plan, nodes, definitions, items, placed, sentries, stages };
    let start = builder.define_all(plan_model)?;
    let listeners = definitions::lifecycle_listeners(builder.reader, case, "caseLifecycleListener");
    builder.plan.definitions[start].listeners.extend(listeners);
    builder.add_item(plan_model, PlanItem { node: start, ..PlanItem::default() });
    for (stage, node) in std::mem::take(&mut builder.stages) {
        builder.fill(stage, node);
    }
    criteria::read_all(&mut builder);
    nesting::resolve(&mut builder);
    let Builder { reader, plan, nodes, placed, definitions, .. } = builder;
    let mut defined: Vec<_> =
        definitions.into_values().filter(|(it, node)| node.is_some() || is_fragment(*it)).collect();
    defined.sort_by_key(|(element, _)| element.node().id().get());
    let elements = defined.into_iter().map(|(element, _)| element).chain(placed.into_iter().skip(PLAN_MODEL + 1));
    std::iter::once(case).chain(elements).for_each(|element| reader.report_leftovers(element));
    Some(Model {
        documentation: case.documentation().or_else(|| plan_model.documentation()),
        body: Body { start, ..Body::default() },
        plan: Some(plan.into()),
        ..Model::of(reader, case, ModelKind::Cmmn, key, nodes)
    })
}

fn is_fragment(element: Element) -> bool {
    element.tag() == "planFragment"
}

impl<'x> Builder<'_, 'x> {
    /// Reads the plan model and every definition in it, and gives the former's node.
    fn define_all(&mut self, plan_model: Element<'x>) -> Option<NodeIndex> {
        let start = self.define(plan_model);
        let mut containers = vec![plan_model];
        while let Some(container) = containers.pop() {
            for child in container.children() {
                match child.tag() {
                    "documentation" | "extensionElements" | "planItem" | "defaultControl" | "planningTable" => {}
                    "exitCriterion" if container == plan_model => guards::check(self.reader, child),
                    "sentry" => self.sentries.push(child),
                    tag => {
                        self.define(child);
                        containers.extend(matches!(tag, "stage" | "planFragment").then_some(child));
                    }
                }
            }
        }
        start
    }

    fn define(&mut self, element: Element<'x>) -> Option<NodeIndex> {
        let id = match element.attribute("id") {
            None if element.tag() == "casePlanModel" => element.tag(),
            _ => self.reader.id(element)?,
        };
        if self.definitions.insert(id, (element, None)).is_some() {
            return self.reader.duplicate(element);
        }
        guards::check_definition(self.reader, element);
        if is_fragment(element) {
            return None;
        }
        let (node, definition) = definitions::read(self.reader, element, id)?;
        let index = self.nodes.len();
        if let Role::Stage { .. } = definition.role {
            self.stages.push((element, index));
        }
        self.nodes.push(node);
        self.plan.definitions.push(definition);
        self.definitions.insert(id, (element, Some(index)));
        Some(index)
    }

    /// Reads a stage's plan items. Those of a plan fragment count as the stage's own.
    fn fill(&mut self, stage: Element<'x>, node: NodeIndex) {
        let items_of = |container: Element<'x>| {
            let items: Vec<_> = container.children().filter(|child| child.tag() == "planItem").collect();
            items.into_iter().rev()
        };
        let (mut pending, mut found): (Vec<_>, _) = (items_of(stage).collect(), Vec::new());
        while let Some(element) = pending.pop() {
            self.items.extend(element.attribute("id").filter(|id| !self.items.contains_key(id)).map(|id| (id, None)));
            guards::check(self.reader, element);
            match self.definition_of(element) {
                Some((_, Some(node))) => found.extend(self.item(element, node)),
                Some((fragment, None)) if is_fragment(fragment) && self.may_unfold(element, fragment) => {
                    pending.extend(items_of(fragment));
                }
                _ => {}
            }
        }
        if let Role::Stage { members, .. } = &mut self.plan.definitions[node].role {
            *members = found;
        }
    }

    fn definition_of(&mut self, item: Element<'x>) -> Option<(Element<'x>, Option<NodeIndex>)> {
        let id = item.reference("definitionRef").unwrap_or_default();
        self.definitions.get(id).copied().or_else(|| {
            let cause = format!("definitionRef=\"{}\" não é um elemento deste caso", excerpt(id));
            self.reader.error(item, "invalid_reference", cause)
        })
    }

    fn may_unfold(&mut self, item: Element<'x>, fragment: Element<'x>) -> bool {
        let has_rules = item
            .children()
            .any(|it| it.tag().ends_with("Criterion") || it.tag() == "itemControl" && it.children().next().is_some());
        if has_rules || !self.reader.used_elements.insert(fragment.node().id()) {
            let cause = "um planFragment só agrupa itens: é usado uma vez, sem critérios nem regras; use um stage";
            return self.reader.error(item, "unsupported_construct", cause).unwrap_or(false);
        }
        true
    }

    fn item(&mut self, element: Element<'x>, node: NodeIndex) -> Option<ItemIndex> {
        let is_human = matches!(self.nodes[node].kind, Kind::UserTask(_));
        let name = element.attribute("name").filter(|_| is_human).and_then(|it| self.reader.expression(element, it));
        let control = control::read(self.reader, element, &self.plan.definitions[node].role);
        self.add_item(element, PlanItem { node, name, control, ..PlanItem::default() })
    }

    fn add_item(&mut self, element: Element<'x>, item: PlanItem) -> Option<ItemIndex> {
        let index = self.plan.items.len();
        // An item that no sentry names needs no id, and the plan model's is its definition's.
        let named = element.attribute("id").filter(|_| index != PLAN_MODEL).and_then(|_| self.reader.id(element));
        let id = named.map_or_else(|| format!("#{}", element.node().id().get()).into(), Into::into);
        let item = PlanItem { id, ..item };
        if self.plan.by_id.insert(item.id.clone(), index).is_some() {
            return self.reader.duplicate(element);
        }
        self.items.extend(named.map(|id| (id, Some(index))));
        self.plan.items.push(item);
        self.placed.push(element);
        Some(index)
    }
}
