//! The tenant's other models and its decisions, as far as the service has loaded them. A step that needs one more fails with a
//! [`Need`], and is run again once that has been met.

use std::collections::HashMap;
use std::sync::Arc;

use esteira_dmn::Decision;

use crate::{Failure, Model};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ModelName {
    pub key: Arc<str>,
    /// `None` is the version that starts.
    pub version: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Need {
    Model(ModelName),
    /// By its key.
    Decision(String),
}

#[derive(Debug, Default)]
pub struct Library {
    models: HashMap<ModelName, Option<(u32, Arc<Model>)>>,
    decisions: HashMap<String, Option<(u32, Decision)>>,
}

impl Library {
    pub fn has(&self, name: &ModelName) -> bool {
        self.models.contains_key(name)
    }

    pub fn has_scripts(&self) -> bool {
        self.models.values().flatten().any(|(_, model)| model.has_scripts)
    }

    /// `found` is the version and its model, or `None` if the tenant has no such thing.
    pub fn add_model(&mut self, name: ModelName, found: Option<(u32, Arc<Model>)>) {
        if let Some((version, _)) = found {
            self.models.insert(ModelName { version: Some(version), ..name.clone() }, found.clone());
        }
        self.models.insert(name, found);
    }

    pub fn add_decision(&mut self, key: String, found: Option<(u32, Decision)>) {
        self.decisions.insert(key, found);
    }

    pub(crate) fn decision(&self, key: &str) -> Result<Option<(u32, &Decision)>, Failure> {
        let found = self.decisions.get(key).ok_or_else(|| Failure::needing(Need::Decision(key.to_owned())))?;
        Ok(found.as_ref().map(|(version, decision)| (*version, decision)))
    }

    pub(crate) fn model(&self, name: ModelName) -> Result<Option<(u32, &Model)>, Failure> {
        let found = self.models.get(&name).ok_or_else(|| Failure::needing(Need::Model(name)))?;
        Ok(found.as_ref().map(|(version, model)| (*version, &**model)))
    }
}
