use std::collections::BTreeMap;

use esteira_core::rights::Manager;
use esteira_core::{Error, ErrorKind, Result, Valid};
use esteira_store::{Page, PageRequest, SignedPut, Storage, retry};
use serde::Serialize;
use utoipa::ToSchema;

use super::records::{Confirmation, NewScreenshot, RunScreenshots, Screenshot, ScreenshotStatus};
use crate::agents::Agent;
use crate::runs::{RunId, require_run};
use crate::{FOLDER, Settings};

const MOST_A_RUN: usize = 20;

#[derive(Serialize, ToSchema)]
pub struct ScreenshotTicket {
    id: String,
    /// PUT the image here, with exactly `headers` and no credential.
    upload_url: String,
    #[schema(value_type = BTreeMap<String, String>)]
    headers: BTreeMap<&'static str, String>,
    expires_in: u64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScreenshotView {
    id: String,
    status: ScreenshotStatus,
    /// Works for 15 minutes. Null when the upload failed; while it is pending, the image may not be there yet.
    url: Option<String>,
    content_type: String,
    size_bytes: u64,
    caption: Option<String>,
    log_ts: Option<String>,
    width: Option<u32>,
    height: Option<u32>,
}

pub struct Screenshots {
    storage: Storage,
    enabled: bool,
}

impl Screenshots {
    pub fn new(storage: Storage, settings: Settings) -> Self {
        Self { storage, enabled: settings.screenshots }
    }

    pub async fn register(&self, agent: &Agent, run: RunId, new: Valid<NewScreenshot>) -> Result<ScreenshotTicket> {
        if !self.enabled {
            return Err(Error::new(
                ErrorKind::SwitchedOff,
                "attachments_off",
                "Anexos não habilitados nesta instalação.",
            ));
        }
        let db = self.storage.tenant(agent);
        agent.run(&db, run).await?;
        let file = db.clock().new_id();
        let SignedPut { url, headers, expires_in } =
            db.file(FOLDER, file).signed_put(&new.content_type, new.size_bytes).await?;
        retry(|| async {
            let mut stored = db.get(&run).await?.unwrap_or_else(|| db.draft(RunScreenshots { run, all: Vec::new() }));
            if stored.all.iter().any(|screenshot| screenshot.about.id == new.id) {
                return Err(Error::conflict("attachment_exists", "Este anexo já foi registrado."));
            }
            if stored.all.len() >= MOST_A_RUN {
                let message = format!("A execução já tem {MOST_A_RUN} anexos.");
                return Err(Error::new(ErrorKind::TooMany, "too_many_attachments", message));
            }
            stored.all.push(Screenshot { file, status: ScreenshotStatus::Pending, about: new.clone() });
            db.save(&stored).await
        })
        .await?;
        Ok(ScreenshotTicket { id: new.into_inner().id, upload_url: url, headers, expires_in })
    }

    pub async fn confirm(&self, agent: &Agent, run: RunId, id: &str, confirmation: Valid<Confirmation>) -> Result<()> {
        let db = self.storage.tenant(agent);
        agent.run(&db, run).await?;
        let not_found = || Error::not_found("attachment_not_found", "Anexo não encontrado nesta execução.");
        retry(|| async {
            let mut stored = db.get::<RunScreenshots>(&run).await?.ok_or_else(not_found)?;
            let Screenshot { status, about, .. } =
                stored.all.iter_mut().find(|it| it.about.id == id).ok_or_else(not_found)?;
            *status = confirmation.status;
            about.size_bytes = confirmation.size_bytes.unwrap_or(about.size_bytes);
            (about.width, about.height) = (confirmation.width.or(about.width), confirmation.height.or(about.height));
            db.save(&stored).await
        })
        .await
    }

    pub async fn list(&self, manager: &Manager, run: RunId, request: &PageRequest) -> Result<Page<ScreenshotView>> {
        let db = self.storage.tenant(manager);
        require_run(&db, run).await?;
        let all = db.get::<RunScreenshots>(&run).await?.map(|stored| stored.into_inner().all).unwrap_or_default();
        let (page, mut views) = (Page::of(all, request)?, Vec::new());
        for Screenshot { file, status, about } in page.content.iter().cloned() {
            let NewScreenshot { id, content_type, size_bytes, caption, log_ts, width, height } = about;
            let url = match status {
                ScreenshotStatus::Failed => None,
                _ => Some(db.file(FOLDER, file).signed_get(&content_type).await?),
            };
            views.push(ScreenshotView { id, status, url, content_type, size_bytes, caption, log_ts, width, height });
        }
        Ok(page.holding(views))
    }
}
