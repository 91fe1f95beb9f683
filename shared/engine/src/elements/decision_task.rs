//! The task that evaluates a DMN decision.

use esteira_expr::{Expression, Reach, excerpt};

use super::connector::Fields;
use super::{Kind, service_task};
use crate::evaluate::identifier;
use crate::read::{Element, Reader, is_true};
use crate::run::{Path, Run};
use crate::variables::weight;
use crate::{Decided, Effect, Failure, Variables};

#[derive(Debug)]
pub(crate) struct DecisionTask {
    key: Expression,
    fails_on_no_hits: Option<Expression>,
    /// Gets the decision's value, in place of a variable for each output.
    result_variable: Option<String>,
}

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>, fields: &Fields<'x>) -> Option<Kind> {
    let key = fields.checked(reader, "decisionTableReferenceKey", identifier)?;
    Some(of_key(reader, element, key, fields))
}

pub(crate) fn of_key<'x>(reader: &mut Reader<'x>, element: Element<'x>, key: Expression, fields: &Fields<'x>) -> Kind {
    Kind::Decision(Box::new(DecisionTask {
        key,
        fails_on_no_hits: fields.checked(reader, "decisionTaskThrowErrorOnNoHits", identifier),
        result_variable: service_task::read_result_variable(reader, element),
    }))
}

impl DecisionTask {
    pub(super) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let node = path.node;
        let key = run.parsed(&mut path, Some(&self.key), identifier)?.unwrap_or_default();
        let (version, decision) = run.context.library.decision(&key)?.ok_or_else(|| {
            Failure::at(
                &node.id,
                "decision_not_found",
                format!("a decisão '{}' não existe neste tenant", excerpt(&key)),
            )
        })?;
        let (view, budget) = run.view(&mut path)?;
        let outcome = decision.evaluate(&view, budget);
        let outcome = outcome.map_err(|it| Failure::at(&node.id, it.code, it.message.trim_end_matches('.')))?;
        if !outcome.has_hit && run.text(&mut path, self.fails_on_no_hits.as_ref())?.is_some_and(|it| is_true(&it)) {
            return Err(Failure::at(&node.id, "no_rule_matched", format!("nenhuma regra de '{key}' se aplica")));
        }
        let variables = match &self.result_variable {
            Some(name) => Variables::from_iter([(name.clone(), outcome.value)]),
            None => outcome.variables,
        };
        let rules = outcome.matched_rules;
        run.spend(node, size_of::<Decided>() + size_of_val(&rules[..]) + 2 * weight(&variables))?;
        for (name, value) in &variables {
            crate::variables::check(name, value)?;
            run.set_variable(&mut path, name, value.clone(), Reach::Nearest)?;
        }
        let instance = run.state.tokens.instance_of(path.scope);
        run.effects.push(Effect::Decided(Box::new(Decided {
            instance,
            activity_id: node.id.clone(),
            key,
            version,
            rules,
            variables,
        })));
        run.pass(path);
        Ok(())
    }
}
