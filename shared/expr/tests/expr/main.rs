#![allow(clippy::unwrap_used)]

mod language;
mod library;
mod limits;
mod scripts;

use std::sync::LazyLock;

use esteira_expr::{Budget, Environment, Error, Expression, Fact, Reach};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

/// The instance's variables and the execution's own.
#[derive(Default)]
struct Memory {
    instance: Map<String, Value>,
    local: Map<String, Value>,
    transient: Map<String, Value>,
}

impl Memory {
    fn with(variables: &str) -> Self {
        Self { instance: serde_json::from_str(variables).unwrap(), ..Self::default() }
    }

    fn eval(&mut self, source: &str) -> Result<Value, Error> {
        Expression::parse(source)?.evaluate(self, &mut Budget::default())
    }

    /// Each case is the inside of `${...}` and the JSON that it must give, digit for digit.
    #[track_caller]
    fn gives(&mut self, cases: &[(&str, &str)]) {
        for (source, expected) in cases {
            let result = self.eval(&format!("${{{source}}}")).map(|value| value.to_string());
            assert_eq!(result.as_deref(), Ok(*expected), "{source}");
        }
    }

    #[track_caller]
    fn fails(&mut self, code: &str, sources: &[&str]) {
        for source in sources {
            assert_eq!(self.eval(&format!("${{{source}}}")).map_err(|error| error.code), Err(code), "{source}");
        }
    }

    fn holder(&mut self, name: &str, reach: Reach) -> &mut Map<String, Value> {
        if reach == Reach::Transient {
            return &mut self.transient;
        }
        if reach == Reach::Local || self.local.contains_key(name) { &mut self.local } else { &mut self.instance }
    }
}

impl Environment for Memory {
    fn variable(&self, name: &str, reach: Reach) -> Option<&Value> {
        if reach == Reach::Transient {
            return self.transient.get(name);
        }
        self.local.get(name).or(self.instance.get(name).filter(|_| reach == Reach::Nearest))
    }

    fn variable_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.holder(name, Reach::Nearest).get_mut(name)
    }

    fn set_variable(&mut self, name: &str, value: Value, reach: Reach) {
        self.holder(name, reach).insert(name.into(), value);
    }

    fn remove_variable(&mut self, name: &str, reach: Reach) {
        self.holder(name, reach).remove(name);
    }

    fn fact(&self, fact: Fact) -> Value {
        match fact {
            Fact::InstanceId => "i-1".into(),
            Fact::UserId => "ana".into(),
            _ => Value::Null,
        }
    }

    /// Still 31 January in the zone.
    fn now(&self) -> Timestamp {
        "2030-02-01T01:30:00Z".parse().unwrap()
    }

    fn zone(&self) -> &TimeZone {
        static ZONE: LazyLock<TimeZone> = LazyLock::new(|| TimeZone::get("America/New_York").unwrap());
        &ZONE
    }

    fn call(&self, function: &str, arguments: &[Value]) -> Result<Value, String> {
        Ok(serde_json::json!({ "function": function, "id": arguments[0] }))
    }
}
