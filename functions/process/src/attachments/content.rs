//! Taking in a file whose name and type are the sender's word, and giving it out so that no browser runs it.

use std::time::Duration;

use esteira_core::{Error, Result, UserId, later, secret, valid};
use esteira_http::uploads::Document;
use esteira_http::{MB, NamedDownload};
use esteira_store::Db;

use super::Attachment;

pub const LARGEST_MB: usize = 50;
pub type SentFile = Document<{ LARGEST_MB * MB }>;

/// Longer than any request.
const TIME_TO_STORE: Duration = Duration::from_secs(60 * 60);
/// It fits a Lambda's answer.
const LARGEST_ANSWERED: usize = 4 * MB;
const ANY_BYTES: &str = "application/octet-stream";
/// Those that no page can load as a script or a style, with the extension that implies each.
const HARMLESS: [(&str, &str); 11] = [
    ("pdf", "application/pdf"),
    ("xml", "application/xml"),
    ("xml", "text/xml"),
    ("json", "application/json"),
    ("zip", "application/zip"),
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("webp", "image/webp"),
    ("csv", "text/csv"),
    ("txt", "text/plain"),
];

pub enum Content {
    Here(NamedDownload),
    At(String),
}

impl Attachment {
    /// One whose bytes are not stored yet.
    pub async fn describing(db: &Db, file: &SentFile, sent_by: UserId) -> Result<Self> {
        if file.bytes.is_empty() {
            return Err(Error::invalid("file_empty", "O arquivo está vazio."));
        }
        let file_name = plain_name(file.name.as_deref().unwrap_or_default());
        for (field, text) in [("fileName", Some(&file_name)), ("documentType", file.document_type.as_ref())] {
            let checked = text.map_or(Ok(()), |text| valid::name(text, &()));
            checked.map_err(|error| Error::invalid_field(field, error.to_string()))?;
        }
        let declared = file.content_type.as_deref().and_then(|text| text.split(';').next()).unwrap_or_default();
        let declared = Some(declared.trim().to_ascii_lowercase());
        let declared = declared.filter(|it| it != ANY_BYTES && valid::media_type(it, &()).is_ok());
        let implied = HARMLESS.iter().find(|(extension, _)| has_extension(&file_name, extension));
        let bytes = file.bytes.clone();
        Ok(Self {
            id: db.clock().new_id(),
            content_type: declared.unwrap_or_else(|| implied.map_or(ANY_BYTES, |(_, kind)| kind).to_owned()),
            file_name,
            size: bytes.len(),
            sha256: tokio::task::spawn_blocking(|| secret::digest(bytes)).await.map_err(Error::internal)?,
            document_type: file.document_type.clone(),
            sent_by,
            sent: db.now(),
            place: None,
            unfinished: Some(later(db.now(), TIME_TO_STORE)),
        })
    }

    pub fn served_type(&self) -> &'static str {
        HARMLESS.iter().map(|(_, kind)| *kind).find(|kind| *kind == self.content_type).unwrap_or(ANY_BYTES)
    }

    pub async fn content(&self, db: &Db) -> Result<Content> {
        let (file, content_type) = (self.file(db), self.served_type());
        if self.size > LARGEST_ANSWERED {
            return file.signed_get(content_type).await.map(Content::At);
        }
        let bytes = file.read().await?.ok_or_else(|| Error::internal("an attachment's file is missing"))?;
        Ok(Content::Here(NamedDownload { name: self.file_name.clone(), content_type, bytes }))
    }
}

pub fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}

/// Without its folders, and without characters that would make it read as another name.
fn plain_name(sent: &str) -> String {
    let misleads = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let name = sent.rsplit(['/', '\\']).next().unwrap_or_default().replace(misleads, "");
    if name.trim_matches(['.', ' ']).is_empty() { "arquivo".to_owned() } else { name.trim().to_owned() }
}
