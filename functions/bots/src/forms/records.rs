use std::collections::BTreeSet;

use esteira_core::{Error, Result};
use esteira_forms::{Rigour, Schema, Values};
use esteira_store::{Db, Record};
use serde::{Deserialize, Serialize};

use crate::files::ParamFile;
use crate::registry::Bot;
use crate::runs::{NewRun, Origin};

#[derive(Serialize, Deserialize)]
pub struct ParamForm {
    pub bot: String,
    /// Empty for the runs that name no task.
    pub task: String,
    pub schema: Schema,
}

impl Record for ParamForm {
    const KIND: &'static str = "param-form";
    type Id = (String, String);

    fn id(&self) -> Self::Id {
        (self.bot.clone(), self.task.clone())
    }
}

/// Reads nothing for a task that has no form.
pub async fn check_params(db: &Db, bot: &Bot, run: &NewRun, origin: Origin) -> Result<()> {
    let task = run.task.as_deref().unwrap_or_default();
    if !bot.forms.contains(task) {
        return Ok(());
    }
    let Some(form) = db.get::<ParamForm>(&(bot.key.clone(), task.to_owned())).await? else { return Ok(()) };
    let none = Values::new();
    let files = form.schema.check(&[run.params.as_ref().unwrap_or(&none)], Rigour::Strict)?;
    let ids: BTreeSet<_> = files.iter().map(|file| file.id.into()).collect();
    let known = db.existing::<ParamFile>(&Vec::from_iter(ids)).await?;
    // A step's file may be an attachment of its instance, which only the process group knows.
    let is_known = |id| matches!(origin, Origin::Step(_)) || known.iter().any(|it| it.id.0 == id && it.bot == bot.key);
    match files.iter().find(|file| file.value["storage"] != "s3" || !is_known(file.id)) {
        Some(file) => {
            let message =
                format!("O parâmetro {} deve ser o objeto file de um arquivo ainda não consumido.", file.field);
            Err(Error::invalid("invalid_file_parameter", message))
        }
        None => Ok(()),
    }
}
