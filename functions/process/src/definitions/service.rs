use std::sync::Arc;

use bytes::Bytes;
use esteira_core::rights::{Member, Modeler, TenantAccess};
use esteira_core::{Error, Result, Uuid, Valid};
use esteira_engine::{Finding, Model, Severity};
use esteira_store::{Db, Storage, Tx, retry};

use super::config::{ConfigChange, ProcessConfig};
use super::models;
use super::records::{DEFINITIONS, version_not_found};
use super::views::{DefinitionView, Deployment, Validation, VersionView, version_in};
use super::{Definition, Source, Version, require_definition};
use crate::connectors;
use crate::driver::Driver;
use crate::events::{check_starters, set_starters};

/// Each takes two records of the deploy's one commit.
const MOST_PROCESSES: usize = 40;
const ERRORS_IN_MESSAGE: usize = 10;

pub struct Definitions {
    storage: Storage,
    driver: Arc<Driver>,
}

impl Definitions {
    pub(crate) fn new(storage: Storage, driver: Arc<Driver>) -> Self {
        Self { storage, driver }
    }

    /// Add a version of every executable process in the file, or of none.
    pub async fn deploy(&self, modeler: &Modeler, file: Bytes) -> Result<Deployment> {
        let db = self.storage.tenant(modeler);
        let esteira_engine::Definitions { processes, findings } = inspect(&db, file.clone()).await?;
        let errors: Vec<_> = errors(&findings).take(ERRORS_IN_MESSAGE).map(|error| error.message.as_str()).collect();
        let (Some((first, others)), []) = (processes.split_first(), errors.as_slice()) else {
            let message = format!("O modelo não pode ser executado. {}", errors.join(" "));
            return Err(Error::invalid("model_not_deployable", message));
        };
        let version = retry(|| async {
            let mut tx = db.tx();
            let source = tx.insert(Source::new(db.clock().new_id(), &file)).id;
            let version = add_version(&mut tx, first, source, modeler).await?;
            for model in others {
                add_version(&mut tx, model, source, modeler).await?;
            }
            tx.commit().await.map(|()| version)
        })
        .await?;
        Ok(Deployment { version, warnings: findings.into_iter().map(Into::into).collect() })
    }

    pub async fn validate(&self, modeler: &Modeler, file: Bytes) -> Result<Validation> {
        let findings = inspect(&self.storage.tenant(modeler), file).await?.findings;
        let deployable = errors(&findings).next().is_none();
        Ok(Validation { deployable, findings: findings.into_iter().map(Into::into).collect() })
    }

    pub async fn publish(&self, modeler: &Modeler, key: &String, definition_id: &str) -> Result<VersionView> {
        let db = self.storage.tenant(modeler);
        let number = version_in(definition_id, key).ok_or_else(version_not_found)?;
        retry(|| async {
            let mut definition = require_definition(&db, key).await?;
            let version = db.get::<Version>(&(key.clone(), number)).await?.ok_or_else(version_not_found)?;
            definition.published = Some(number);
            let model = self.driver.models.get(&db, key, number).await?;
            if let Some(finding) = check_starters(&db, &[&model]).await?.pop() {
                return Err(Error::conflict(finding.code, finding.message));
            }
            set_starters(&db, &mut definition, &model, modeler.zone_name())?;
            db.save(&definition).await.map(|()| VersionView::new(&definition, version.into_inner()))
        })
        .await
    }

    pub async fn configure(
        &self,
        modeler: &Modeler,
        key: &String,
        change: Valid<ConfigChange>,
    ) -> Result<ProcessConfig> {
        let db = self.storage.tenant(modeler);
        retry(|| async {
            let mut definition = require_definition(&db, key).await?;
            definition.config.apply(&change)?;
            db.save(&definition).await.map(|()| definition.into_inner().config)
        })
        .await
    }

    pub async fn list(&self, member: &Member) -> Result<Vec<DefinitionView>> {
        let db = self.storage.tenant(member);
        views(&db, &db.existing(&db.all_rows(DEFINITIONS.of(())).await?).await?).await
    }

    pub async fn get(&self, member: &impl TenantAccess, key: &String) -> Result<DefinitionView> {
        let db = self.storage.tenant(member);
        views(&db, &[require_definition(&db, key).await?.into_inner()]).await?.pop().ok_or_else(version_not_found)
    }

    /// Newest first.
    pub async fn versions(&self, modeler: &Modeler, key: &String) -> Result<Vec<VersionView>> {
        let db = self.storage.tenant(modeler);
        let definition = require_definition(&db, key).await?;
        let ids: Vec<_> = (1..=definition.latest).rev().map(|number| (key.clone(), number)).collect();
        Ok(db.existing(&ids).await?.into_iter().map(|version| VersionView::new(&definition, version)).collect())
    }

    pub async fn file(&self, modeler: &Modeler, key: &str, definition_id: &str) -> Result<Vec<u8>> {
        let number = version_in(definition_id, key).ok_or_else(version_not_found)?;
        Source::file_of(&self.storage.tenant(modeler), key, number).await
    }
}

/// What the engine says of a file, and what a deploy adds to that.
async fn inspect(db: &Db, file: Bytes) -> Result<esteira_engine::Definitions> {
    let mut definitions = models::read(file).await?;
    if definitions.processes.len() > MOST_PROCESSES {
        definitions.findings.push(Finding {
            severity: Severity::Error,
            code: "too_many_processes",
            element_id: None,
            message: format!("O arquivo tem mais de {MOST_PROCESSES} processos executáveis. Divida-o."),
        });
    }
    for model in definitions.processes.iter().take(MOST_PROCESSES) {
        definitions.findings.splice(..0, connectors::unmapped(db, model).await?);
        let deployed = db.get::<Definition>(&model.key().to_owned()).await?;
        definitions.findings.splice(..0, deployed.and_then(|definition| change_of_kind(&definition, model)));
    }
    let models: Vec<_> = definitions.processes.iter().take(MOST_PROCESSES).collect();
    definitions.findings.splice(..0, check_starters(db, &models).await?);
    Ok(definitions)
}

/// Whatever starts or calls a key expects a process or a case, so every version of it is of one kind.
fn change_of_kind(definition: &Definition, model: &Model) -> Option<Finding> {
    let (key, kind) = (&definition.key, definition.kind.name().to_uppercase());
    (definition.kind != model.kind().into()).then(|| Finding {
        severity: Severity::Error,
        code: "key_of_another_kind",
        element_id: Some(key.clone()),
        message: format!("A chave '{key}' já é de uma definição {kind}. Dê outro id a este modelo."),
    })
}

fn errors(findings: &[Finding]) -> impl Iterator<Item = &Finding> {
    findings.iter().filter(|finding| finding.severity == Severity::Error)
}

async fn add_version(tx: &mut Tx<'_>, model: &Model, source: Uuid, by: &Modeler) -> Result<VersionView> {
    let (db, key) = (tx.db(), model.key().to_owned());
    let first = || {
        db.draft(Definition {
            suspended: false,
            key: key.clone(),
            kind: model.kind().into(),
            latest: 0,
            published: None,
            starters: Default::default(),
            config: Default::default(),
        })
    };
    let mut definition = db.get(&key).await?.unwrap_or_else(first);
    if let Some(finding) = change_of_kind(&definition, model) {
        return Err(Error::invalid(finding.code, finding.message));
    }
    definition.latest += 1;
    if definition.published.is_none() {
        set_starters(db, &mut definition, model, by.zone_name())?;
    }
    tx.save(&definition);
    if let Some(published) = definition.published {
        tracing::warn!(
            key,
            deployed = definition.latest,
            published,
            "the deployed version does not run until it is published"
        );
    }
    let version = tx.insert(Version {
        key,
        number: definition.latest,
        name: model.name().map(shortened),
        start_form_key: model.start_form_key().map(shortened),
        source,
        deployed: db.now(),
        deployed_by: by.user,
    });
    Ok(VersionView::new(&definition, version))
}

fn shortened(name: &str) -> String {
    name.chars().take(255).collect()
}

async fn views(db: &Db, definitions: &[Definition]) -> Result<Vec<DefinitionView>> {
    let ids: Vec<_> = definitions.iter().map(|definition| (definition.key.clone(), definition.current())).collect();
    let view = |(definition, version): (&Definition, Version)| DefinitionView {
        current: VersionView::new(definition, version),
        latest_version: definition.latest,
        suspended: definition.suspended,
        config: definition.config.clone(),
    };
    Ok(definitions.iter().zip(db.existing(&ids).await?).map(view).collect())
}
