//! Which files a process takes, and which it needs in order to start.

use esteira_core::{Error, Result, valid};
use esteira_http::MB;
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Attachment;
use super::content::{LARGEST_MB, has_extension};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, Validate, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AttachmentPolicy {
    #[garde(skip)]
    mode: AttachmentMode,
    /// Of each file. 50 by default, and at most.
    #[garde(range(min = 1, max = LARGEST_MB))]
    max_size_mb: Option<usize>,
    /// Such as `pdf`. With none, any is taken.
    #[garde(length(max = 50), inner(custom(extension)))]
    extensions: Vec<String>,
    /// With any, a file's `documentType` must be one of them, if it has one.
    #[garde(length(max = super::MOST_AT_ONCE), dive, custom(|types: &Vec<DocumentType>, _| self.can_be_met(types)))]
    document_types: Vec<DocumentType>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
enum AttachmentMode {
    /// It takes no files.
    None,
    #[default]
    Optional,
    /// A start needs at least one.
    Required,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
struct DocumentType {
    #[garde(custom(valid::name))]
    key: String,
    #[garde(inner(custom(valid::name)))]
    name: Option<String>,
    /// A start needs a file of this type.
    #[serde(default)]
    #[garde(skip)]
    required: bool,
}

impl AttachmentPolicy {
    pub fn admit(&self, file: &Attachment) -> Result<()> {
        let keys: Vec<_> = self.document_types.iter().map(|kind| kind.key.as_str()).collect();
        let reason = match (self.max_size_mb, file.document_type.as_deref()) {
            _ if self.mode == AttachmentMode::None => "não aceita anexos".to_owned(),
            (Some(most), _) if file.size > most * MB => format!("só aceita arquivos de até {most} MB"),
            (_, Some(kind)) if !keys.is_empty() && !keys.contains(&kind) => {
                format!("só aceita os tipos de documento {}", keys.join(", "))
            }
            _ if self.extensions.is_empty() || self.extensions.iter().any(|it| has_extension(&file.file_name, it)) => {
                return Ok(());
            }
            _ => format!("só aceita as extensões {}", self.extensions.join(", ")),
        };
        let message = format!("O arquivo '{}' foi recusado: o processo {reason}.", file.file_name);
        Err(Error::invalid("attachment_refused", message))
    }

    pub fn check_start(&self, files: &[&Attachment]) -> Result<()> {
        let is_absent = |key: &&str| !files.iter().any(|file| file.document_type.as_deref() == Some(key));
        let required = self.document_types.iter().filter(|kind| kind.required).map(|kind| kind.key.as_str());
        let message = match required.filter(is_absent).collect::<Vec<_>>().as_slice() {
            [] if self.mode != AttachmentMode::Required || !files.is_empty() => return Ok(()),
            [] => "O processo exige ao menos um anexo para iniciar. Envie-o em attachmentIds.".to_owned(),
            absent => format!("Documentos obrigatórios não anexados: {}", absent.join(", ")),
        };
        Err(Error::invalid("attachment_required", message))
    }

    fn can_be_met(&self, types: &[DocumentType]) -> garde::Result {
        let contradicts = self.mode == AttachmentMode::None && types.iter().any(|kind| kind.required);
        valid::ensure(!contradicts, "nenhum pode ser obrigatório quando mode é NONE")
    }
}

fn extension(text: &str, _: &()) -> garde::Result {
    let is_plain = (1..=16).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    valid::ensure(is_plain, "use uma extensão como pdf, sem o ponto")
}
