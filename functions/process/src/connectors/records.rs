use esteira_core::{Error, Result};
use esteira_engine::{BotName, BotRequest, Finding, Model, Severity};
use esteira_store::{Db, Derived, Index, Record};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub const MAPPINGS: Index<Mapping> = Index::uncounted("connector-mappings");

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = ConnectorMapping)]
pub struct Mapping {
    /// A Java class, a delegate expression's bean, or a topic.
    pub name: String,
    pub bot: String,
    pub task: Option<String>,
}

impl Record for Mapping {
    const KIND: &'static str = "connector-mapping";
    type Id = String;

    fn id(&self) -> String {
        self.name.clone()
    }

    fn derive(&self, rows: &mut Derived) {
        rows.list([MAPPINGS.of(())], &self.name, self);
    }
}

/// The same request, with a bot's key.
pub async fn resolve(db: &Db, request: BotRequest) -> Result<BotRequest> {
    if request.named_as == BotName::Key {
        return Ok(request);
    }
    match db.get::<Mapping>(&request.bot).await?.map(|mapping| mapping.into_inner()) {
        Some(Mapping { bot, task, .. }) => Ok(BotRequest { bot, task, named_as: BotName::Key, ..request }),
        None if request.named_as == BotName::Topic => Ok(request),
        None => Err(Error::invalid("delegate_not_mapped", not_mapped(&request.bot))),
    }
}

/// An error for each element whose delegate has no mapping.
pub async fn unmapped(db: &Db, model: &Model) -> Result<Vec<Finding>> {
    let (elements, names): (Vec<_>, Vec<_>) = model.delegates().map(|(id, name)| (id, name.to_owned())).unzip();
    let found = db.get_many::<Mapping>(&names).await?;
    let missing = elements.into_iter().zip(names).zip(found).filter(|(_, mapping)| mapping.is_none());
    let finding = |((element, name), _): ((&str, String), _)| Finding {
        severity: Severity::Error,
        code: "delegate_not_mapped",
        element_id: Some(element.to_owned()),
        message: format!("Elemento '{element}': {}", not_mapped(&name)),
    };
    Ok(missing.map(finding).take(200).collect())
}

fn not_mapped(name: &str) -> String {
    format!(
        "'{name}' é código Java, que o servidor não executa. Associe-o a um bot em PUT /api/a/connectors/mappings/{name}."
    )
}
