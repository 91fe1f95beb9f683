//! The caller's side of a script: what it is told at the start, and the answers to what it asks. Both are JSON.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Script;
use crate::dates::Moment;
use crate::members::{self, Member, Verb};
use crate::{Budget, Environment, Error, Fact, Reach, check_name, to_text};

pub(super) fn setting(script: &Script, environment: &dyn Environment, budget: &Budget) -> String {
    let exists = |word: &&str| environment.variable(word, Reach::Nearest).is_some();
    let variables: Vec<_> = script.words.iter().map(AsRef::as_ref).filter(exists).collect();
    // The budget tells one run of a step from the next.
    let seed = format!("{}{}{}", environment.fact(Fact::InstanceId), environment.now(), budget.left());
    let setting = json!({
        "variables": variables,
        "objects": script.dialect.objects().collect::<Vec<_>>(),
        "storesGlobals": script.stores_globals,
        "userId": environment.fact(Fact::UserId),
        "now": environment.now().as_millisecond(),
        "seed": seed,
        "javaMethods": script.java_methods,
    });
    setting.to_string()
}

pub(super) fn value_of(json: &str, budget: &mut Budget) -> Result<Value, Error> {
    let value = serde_json::from_str(json)
        .map_err(|_| Error::new("script_failed", "o script produziu um valor que não pode ser guardado"))?;
    budget.produce(&value)?;
    Ok(value)
}

/// A request is `[object, member, arguments]`, where the arguments of a property are null.
pub(super) fn answer(request: &str, environment: &mut dyn Environment, budget: &mut Budget) -> Result<String, Error> {
    let mut request = value_of(request, budget)?;
    let arguments = request.get_mut(2).map(Value::take).unwrap_or_default();
    let (object, member) = (to_text(&request[0]), to_text(&request[1]));
    let (name, value) = (to_text(&arguments[0]), &arguments[1]);
    check_name(&name)?;
    let answer = match (&*object, &*member) {
        ("host", "update") => {
            match environment.variable_mut(&name) {
                Some(variable) => *variable = value.clone(),
                None => environment.set_variable(&name, value.clone(), Reach::Nearest),
            }
            Value::Null
        }
        ("host", "offset") => {
            let instant = Timestamp::from_millisecond(arguments[0].as_i64().unwrap_or_default()).unwrap_or_default();
            environment.zone().to_offset(instant).seconds().into()
        }
        ("host", "instant") => {
            let instant = Moment::of(&arguments[0]).and_then(|moment| moment.instant(environment.zone()));
            instant.ok().map(Timestamp::as_millisecond).into()
        }
        ("host", "isMethod") => members::is_method(&name, &to_text(value)).into(),
        _ => match members::find(&object, &member, arguments.as_array().map(Vec::len))? {
            Member::Fact(fact) => {
                let value = environment.fact(fact);
                budget.read(&value).map(|()| value)?
            }
            Member::Task(change) => change.apply(environment, &arguments[0], budget).map(|()| Value::Null)?,
            // Only the script has the object, which it puts in the place of this.
            Member::Execution => Value::Null,
            Member::Variable(Verb::Get, reach) => {
                let variable = environment.variable(&name, reach).unwrap_or(&Value::Null);
                return budget.read(variable).map(|()| variable.to_string());
            }
            Member::Variable(Verb::Has, reach) => environment.variable(&name, reach).is_some().into(),
            Member::Variable(Verb::Set, reach) => {
                environment.set_variable(&name, value.clone(), reach);
                Value::Null
            }
            Member::Variable(Verb::Remove, reach) => {
                environment.remove_variable(&name, reach);
                Value::Null
            }
        },
    };
    Ok(answer.to_string())
}
