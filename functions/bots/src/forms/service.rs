use esteira_core::rights::{Admin, Manager};
use esteira_core::{Error, Result, Valid, valid};
use esteira_forms::Schema;
use esteira_store::{Storage, retry};
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::ParamForm;
use crate::registry::require_bot;

/// The bot's record names them all.
const MOST_FORMS: usize = 100;

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewParamForm {
    /// Without one, it is the form of the runs that name no task.
    #[garde(inner(custom(valid::name)))]
    task: Option<String>,
    #[garde(skip)]
    schema: Schema,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WhichForm {
    /// Without one, the form of the runs that name no task.
    task: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ParamFormView {
    task: Option<String>,
    schema: Schema,
}

impl From<ParamForm> for ParamFormView {
    fn from(ParamForm { task, schema, .. }: ParamForm) -> Self {
        Self { task: Some(task).filter(|task| !task.is_empty()), schema }
    }
}

pub struct Forms {
    storage: Storage,
}

impl Forms {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn list(&self, manager: &Manager, key: &str) -> Result<Vec<ParamFormView>> {
        let db = self.storage.tenant(manager);
        let ids: Vec<_> =
            require_bot(&db, key).await?.forms.iter().map(|task| (key.to_owned(), task.clone())).collect();
        Ok(db.existing::<ParamForm>(&ids).await?.into_iter().map(Into::into).collect())
    }

    /// It holds for runs that are queued from now on.
    pub async fn set(&self, admin: &Admin, key: &str, new: Valid<NewParamForm>) -> Result<ParamFormView> {
        let (db, schema) = (self.storage.tenant(admin), new.schema.accepted()?);
        let id = (key.to_owned(), new.task.clone().unwrap_or_default());
        retry(|| async {
            let (mut bot, mut tx) = (require_bot(&db, key).await?, db.tx());
            if bot.forms.insert(id.1.clone()) && bot.forms.len() > MOST_FORMS {
                return Err(Error::conflict("too_many_forms", format!("Um bot tem até {MOST_FORMS} formulários.")));
            }
            let first = || db.draft(ParamForm { bot: id.0.clone(), task: id.1.clone(), schema: schema.clone() });
            let mut form = db.get(&id).await?.unwrap_or_else(first);
            form.schema = schema.clone();
            tx.save(&bot);
            tx.save(&form);
            tx.commit().await.map(|()| form.into_inner().into())
        })
        .await
    }

    pub async fn delete(&self, admin: &Admin, key: &str, which: WhichForm) -> Result<()> {
        let (db, id) = (self.storage.tenant(admin), (key.to_owned(), which.task.unwrap_or_default()));
        retry(|| async {
            let (mut bot, mut tx) = (require_bot(&db, key).await?, db.tx());
            let missing = || Error::not_found("form_not_found", "Formulário não encontrado.");
            tx.delete(&db.get::<ParamForm>(&id).await?.ok_or_else(missing)?);
            bot.forms.remove(&id.1);
            tx.save(&bot);
            tx.commit().await
        })
        .await
    }
}
