use esteira_core::UserId;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Attachment, AttachmentId};
use crate::instances::{InstanceRef, TokenRef};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttachmentView {
    id: AttachmentId,
    file_name: String,
    content_type: String,
    size: usize,
    sha256: String,
    document_type: Option<String>,
    /// Null until it is attached.
    process_instance_id: Option<InstanceRef>,
    task_id: Option<TokenRef>,
    /// A user's id, or an API key's.
    created_by: UserId,
    created_at: Timestamp,
    file: AttachmentValue,
}

/// The value for a form's file field. A bot step can pass it on as a file parameter.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AttachmentValue {
    id: AttachmentId,
    name: String,
    size: usize,
    content_type: String,
    /// Always `s3`, which is the agent SDK's word for the server's storage.
    storage: &'static str,
}

impl From<Attachment> for AttachmentView {
    fn from(attachment: Attachment) -> Self {
        let Attachment { id, file_name, content_type, size, sha256, document_type, place, .. } = attachment;
        Self {
            file: AttachmentValue {
                id,
                name: file_name.clone(),
                size,
                content_type: content_type.clone(),
                storage: "s3",
            },
            id,
            file_name,
            content_type,
            size,
            sha256,
            document_type,
            process_instance_id: place.map(|place| place.instance),
            task_id: place.and_then(|place| place.task),
            created_by: attachment.sent_by,
            created_at: attachment.sent,
        }
    }
}
