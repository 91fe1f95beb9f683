//! What a plan item can be: a stage, a task, a milestone or an event listener.

use esteira_expr::excerpt;

use super::control::rule;
use crate::cmmn::PlanState;
use crate::cmmn::plan::{Definition, LifecycleListener, Role, Rule};
use crate::elements::catching::{Catch, Trigger};
use crate::elements::connector::{self, Fields};
use crate::elements::named::{self, Name};
use crate::elements::{
    Kind, call_activity, decision_task, listeners, script_task, service_task, timer, user_task, variable_listener,
};
use crate::evaluate::{identifier, variable_name};
use crate::job::Jobs;
use crate::model::Node;
use crate::read::{Element, Reader};
use crate::{Channel, ModelKind};

/// `None` once an error has been reported.
type Read = for<'x> fn(&mut Reader<'x>, Element<'x>) -> Option<Kind>;

const READERS: [(&str, Read); 11] = [
    ("casePlanModel", |_, _| Some(Kind::PassThrough)),
    ("stage", |_, _| Some(Kind::PassThrough)),
    ("milestone", |_, _| Some(Kind::PassThrough)),
    ("task", task),
    ("humanTask", user_task::read),
    ("processTask", |reader, element| call(reader, element, ModelKind::Bpmn, "process")),
    ("caseTask", |reader, element| call(reader, element, ModelKind::Cmmn, "case")),
    ("decisionTask", decision),
    ("eventListener", event_listener),
    ("userEventListener", |reader, element| Some(by_hand(reader, element, Channel::Listener))),
    ("timerEventListener", timer_listener),
];

pub(super) fn read<'x>(reader: &mut Reader<'x>, element: Element<'x>, id: &str) -> Option<(Node, Definition)> {
    let Some((tag, read)) = READERS.into_iter().find(|(tag, _)| *tag == element.tag()) else {
        return reader.unsupported(element);
    };
    report_unused_parts(reader, element);
    let mut node = Node::new(id.into(), element, tag, read(reader, element)?);
    let role = match tag {
        "casePlanModel" | "stage" => {
            let fixed = element.boolean("autoComplete") == Some(true);
            Role::Stage { members: Vec::new(), auto_complete: setting(reader, element, "autoCompleteCondition", fixed) }
        }
        "milestone" => {
            let name = reader.setting(element, "milestoneVariable");
            Role::Milestone { variable: name.and_then(|name| reader.checked(element, name, variable_name)) }
        }
        _ if tag.ends_with("Listener") => {
            let available = setting(reader, element, "availableCondition", true);
            let is_reactivation = matches!(node.kind, Kind::PassThrough);
            Role::EventListener { available: if is_reactivation { Rule::Never } else { available } }
        }
        _ => {
            node.jobs = Jobs::read(reader, element);
            // The item has a state of its own while it waits for the job.
            let is_async = std::mem::take(&mut node.jobs.before);
            Role::Task { blocking: blocking(reader, element, &node.kind), is_async }
        }
    };
    Some((node, Definition { role, listeners: lifecycle_listeners(reader, element, "planItemLifecycleListener") }))
}

/// A condition in an attribute, or else what is `fixed`.
fn setting<'x>(reader: &mut Reader<'x>, element: Element<'x>, name: &'static str, fixed: bool) -> Rule {
    match reader.setting(element, name) {
        Some(text) => rule(reader, element, Some(text)),
        None if fixed => Rule::Always,
        None => Rule::Never,
    }
}

fn blocking<'x>(reader: &mut Reader<'x>, element: Element<'x>, kind: &Kind) -> Rule {
    let blocking = setting(reader, element, "isBlockingExpression", element.boolean("isBlocking") != Some(false));
    match kind {
        Kind::UserTask(_) | Kind::Catch(_) | Kind::Call(_) => return blocking,
        Kind::BotTask(_) if !matches!(blocking, Rule::Always) => {
            reader.warn(element, "ignored_setting", "isBlocking foi ignorado: o item espera o fim da execução do bot");
        }
        _ => {}
    }
    Rule::Always
}

/// Parts of the standard that Flowable reads and does not act on.
fn report_unused_parts<'x>(reader: &mut Reader<'x>, element: Element<'x>) {
    for part in element.children() {
        match part.tag() {
            "defaultControl" | "planningTable" | "parameterMapping" if part.children().next().is_some() => {
                reader.unsupported::<()>(part);
            }
            "parameterMapping" => drop(reader.unsupported::<()>(part)),
            "planItemStartTrigger" | "caseFileItemStartTrigger" => {
                let cause = "o gatilho foi ignorado, como no Flowable: o tempo conta de quando o item fica disponível";
                reader.warn(part, "ignored_setting", cause);
            }
            _ => {}
        }
    }
    for name in ["performerRef", "authorizedRoleRefs"].into_iter().filter(|name| element.attribute(name).is_some()) {
        reader.warn(element, "ignored_setting", format!("{name} foi ignorado: os papéis do caso não têm efeito"));
    }
}

fn task<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    match reader.setting(element, "type") {
        None => {
            for name in ["class", "delegateExpression", "expression"] {
                if reader.setting(element, name).is_some() {
                    let cause = format!("sem flowable:type=\"java\", flowable:{name} não executa e a tarefa é simples");
                    reader.warn(element, "ignored_setting", cause);
                }
            }
            Some(by_hand(reader, element, Channel::Task))
        }
        Some("java") => service_task::read_java(reader, element),
        Some("script") => {
            let language = reader.setting(element, "scriptFormat");
            let text =
                Fields::of(reader, element, "script", &["script"]).get("script").map(|(_, text)| text.to_owned());
            script_task::read(reader, element, language, text)
        }
        Some(name) => connector::read(reader, element, name),
    }
}

fn call<'x>(reader: &mut Reader<'x>, element: Element<'x>, kind: ModelKind, noun: &str) -> Option<Kind> {
    let key = referred_key(reader, element, noun)?;
    call_activity::read(reader, element, kind, &key)
}

fn decision<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let known = ["decisionTaskThrowErrorOnNoHits", "fallbackToDefaultTenant", "sameDeployment"];
    let fields = Fields::of(reader, element, element.tag(), &known);
    let key = referred_key(reader, element, "decision").and_then(|key| reader.checked(element, &key, identifier))?;
    Some(decision_task::of_key(reader, element, key, &fields))
}

/// From `<noun>RefExpression`, or from `<noun>Ref`, which names a declaration in the file or else is the key itself.
fn referred_key<'x>(reader: &mut Reader<'x>, element: Element<'x>, noun: &str) -> Option<String> {
    let declared = element.reference(&format!("{noun}Ref")).map(|id| {
        reader.root(id, noun).and_then(|declaration| declaration.attribute("externalRef")).unwrap_or(id).to_owned()
    });
    let key = element.child(&format!("{noun}RefExpression")).and_then(Element::text).or(declared);
    key.or_else(|| reader.error(element, "missing_attribute", format!("falta {noun}Ref ou {noun}RefExpression")))
}

fn event_listener<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let trigger = match reader.setting(element, "eventType") {
        None => return Some(by_hand(reader, element, Channel::Listener)),
        Some("signal") => Trigger::Named(named::signal_in_setting(reader, element)?),
        Some("variable") => {
            let (name, kind) = (reader.setting(element, "variableName"), reader.setting(element, "variableChangeType"));
            Trigger::Variable(variable_listener::read(reader, element, name, kind)?)
        }
        Some("reactivate") => {
            reader.warn(element, "ignored_setting", "um caso que terminou não é reativado, e este item nunca ocorre");
            return Some(Kind::PassThrough);
        }
        Some(other) => {
            let cause = format!("flowable:eventType=\"{}\" não é suportado; use signal ou variable", excerpt(other));
            return reader.error(element, "unsupported_construct", cause);
        }
    };
    Some(waiting(reader, element, trigger))
}

fn timer_listener<'x>(reader: &mut Reader<'x>, element: Element<'x>) -> Option<Kind> {
    let text = element.child("timerExpression").and_then(Element::text);
    let text = text.or_else(|| reader.error(element, "invalid_timer", "falta timerExpression"))?;
    let timer = timer::read_any(reader, element, &text)?;
    Some(waiting(reader, element, Trigger::Timer(timer)))
}

/// Something that only a trigger of its wait makes happen.
fn by_hand<'x>(reader: &mut Reader<'x>, element: Element<'x>, channel: Channel) -> Kind {
    waiting(reader, element, Trigger::Named(Name { channel, text: None }))
}

fn waiting<'x>(reader: &mut Reader<'x>, element: Element<'x>, trigger: Trigger) -> Kind {
    Kind::Catch(Catch::of(reader, element, vec![trigger], false))
}

pub(super) fn lifecycle_listeners<'x>(
    reader: &mut Reader<'x>,
    owner: Element<'x>,
    tag: &str,
) -> Vec<LifecycleListener> {
    let found = reader.extensions(owner, tag);
    let read = |listener: Element<'x>| {
        let [from, to] = ["sourceState", "targetState"].map(|attribute| {
            let Some(name) = listener.attribute(attribute) else { return Some(None) };
            PlanState::ALL.into_iter().find(|state| state.name() == name).map(Some).or_else(|| {
                let cause = format!("nenhum item passa pelo estado '{}', e o listener não executa", excerpt(name));
                reader.warn(listener, "never_happens", cause);
                None
            })
        });
        Some(LifecycleListener { action: listeners::action(reader, listener)?, from: from?, to: to? })
    };
    found.into_iter().filter_map(read).collect()
}
