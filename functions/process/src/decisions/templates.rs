//! The use cases of templates. A tenant gets a copy, which later changes to the template leave alone.

use bytes::Bytes;
use esteira_core::rights::{Modeler, SuperAdmin};
use esteira_core::{Error, Result, Valid};
use esteira_store::{Db, Stored, retry};

use super::compiled::on_file;
use super::records::{TEMPLATES, Template, TemplateSummary};
use super::service::{Decisions, Terms};
use super::views::{DecisionDeployment, NewTemplate, TemplateChange};

impl Decisions {
    pub async fn templates(&self, _: &SuperAdmin) -> Result<Vec<TemplateSummary>> {
        self.storage.platform().all_rows(TEMPLATES.of(())).await
    }

    pub async fn offered_templates(&self, _: &Modeler) -> Result<Vec<TemplateSummary>> {
        self.storage.platform().all_rows(TEMPLATES.of(())).await
    }

    pub async fn template(&self, _: &SuperAdmin, key: &String) -> Result<Template> {
        Ok(require(&self.storage.platform(), key).await?.into_inner())
    }

    pub async fn add_template(&self, _: &SuperAdmin, new: Valid<NewTemplate>) -> Result<Template> {
        on_file(file(&new.xml), esteira_dmn::compile).await?;
        let db = self.storage.platform();
        retry(|| async {
            if db.get::<Template>(&new.key).await?.is_some() {
                return Err(Error::conflict("template_exists", format!("O template '{}' já existe.", new.key)));
            }
            let (key, name, description) = (new.key.clone(), new.name.clone(), new.description.clone());
            let summary = TemplateSummary { key, name, description, updated_at: db.now() };
            let template = db.draft(Template { summary, xml: new.xml.clone() });
            db.save(&template).await.map(|()| template.into_inner())
        })
        .await
    }

    pub async fn change_template(
        &self,
        _: &SuperAdmin,
        key: &String,
        change: Valid<TemplateChange>,
    ) -> Result<Template> {
        if let Some(xml) = &change.xml {
            on_file(file(xml), esteira_dmn::compile).await?;
        }
        let db = self.storage.platform();
        retry(|| async {
            let mut template = require(&db, key).await?;
            let Template { summary, xml } = &mut *template;
            *xml = change.xml.as_ref().unwrap_or(xml).clone();
            summary.name = change.name.as_ref().unwrap_or(&summary.name).clone();
            summary.description = change.description.clone().or(summary.description.take());
            summary.updated_at = db.now();
            db.save(&template).await.map(|()| template.into_inner())
        })
        .await
    }

    pub async fn delete_template(&self, _: &SuperAdmin, key: &String) -> Result<()> {
        let db = self.storage.platform();
        retry(|| async { db.delete(&require(&db, key).await?).await }).await
    }

    /// Refuses to replace a decision, whose rules the tenant may have edited.
    pub async fn copy_template(&self, modeler: &Modeler, key: &String) -> Result<DecisionDeployment> {
        let template = require(&self.storage.platform(), key).await?;
        self.deploy_on(Terms::AllNew, modeler, file(&template.xml)).await
    }
}

fn file(xml: &str) -> Bytes {
    esteira_dmn::utf8_file(xml).into()
}

async fn require(db: &Db, key: &String) -> Result<Stored<Template>> {
    db.get(key).await?.ok_or_else(|| Error::not_found("template_not_found", "Template não encontrado."))
}
