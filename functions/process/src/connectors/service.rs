use esteira_core::rights::{Member, Modeler};
use esteira_core::{Error, Result, Valid, valid};
use esteira_engine::{CONNECTORS, Connector, Parameter};
use esteira_store::{Storage, retry};
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::records::{MAPPINGS, Mapping};

#[derive(Serialize, ToSchema)]
pub struct ConnectorView {
    /// The task's `flowable:type`.
    #[serde(rename = "type")]
    kind: &'static str,
    description: &'static str,
    /// Its `flowable:` attributes.
    attributes: Vec<ParameterView>,
    /// Its `flowable:field` elements.
    fields: Vec<ParameterView>,
}

#[derive(Serialize, ToSchema)]
pub struct ParameterView {
    name: &'static str,
    required: bool,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct MappingTarget {
    #[garde(custom(valid::name))]
    bot: String,
    #[garde(inner(custom(valid::name)))]
    task: Option<String>,
}

pub struct Connectors {
    storage: Storage,
}

impl Connectors {
    pub(crate) fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub fn list(&self, _: &Member) -> Vec<ConnectorView> {
        let views = |parameters: &[Parameter]| {
            parameters.iter().map(|it| ParameterView { name: it.name, required: it.is_required }).collect()
        };
        let view = |it: &Connector| ConnectorView {
            kind: it.name,
            description: it.summary,
            attributes: views(it.settings),
            fields: views(it.fields),
        };
        CONNECTORS.iter().map(view).collect()
    }

    pub async fn mappings(&self, modeler: &Modeler) -> Result<Vec<Mapping>> {
        self.storage.tenant(modeler).all_rows(MAPPINGS.of(())).await
    }

    pub async fn map(&self, modeler: &Modeler, name: &String, target: Valid<MappingTarget>) -> Result<Mapping> {
        valid::name(name, &()).map_err(|error| Error::invalid_field("name", error.to_string()))?;
        let db = self.storage.tenant(modeler);
        let new = || Mapping { name: name.clone(), bot: target.bot.clone(), task: target.task.clone() };
        retry(|| async {
            let mut mapping = db.get(name).await?.unwrap_or_else(|| db.draft(new()));
            *mapping = new();
            db.save(&mapping).await.map(|()| new())
        })
        .await
    }

    pub async fn unmap(&self, modeler: &Modeler, name: &String) -> Result<()> {
        let db = self.storage.tenant(modeler);
        let missing = || Error::not_found("mapping_not_found", "Associação não encontrada.");
        retry(|| async { db.delete(&db.get::<Mapping>(name).await?.ok_or_else(missing)?).await }).await
    }
}
