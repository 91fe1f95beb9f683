//! The environment of a decision that is evaluated by itself, outside any process.

use esteira_expr::{Environment, Fact, Reach};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

use crate::Variables;

pub struct Inputs {
    pub variables: Variables,
    pub now: Timestamp,
    pub zone: TimeZone,
}

impl Environment for Inputs {
    fn variable(&self, name: &str, _: Reach) -> Option<&Value> {
        self.variables.get(name)
    }

    fn variable_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.variables.get_mut(name)
    }

    fn set_variable(&mut self, name: &str, value: Value, _: Reach) {
        self.variables.insert(name.to_owned(), value);
    }

    fn remove_variable(&mut self, name: &str, _: Reach) {
        self.variables.remove(name);
    }

    fn fact(&self, fact: Fact) -> Value {
        if fact == Fact::Variables { self.variables.clone().into() } else { Value::Null }
    }

    fn now(&self) -> Timestamp {
        self.now
    }

    fn zone(&self) -> &TimeZone {
        &self.zone
    }
}
