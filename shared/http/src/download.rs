use std::time::Duration;

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use esteira_core::Result;
use esteira_store::Db;

use crate::MB;

/// What fits a Lambda's answer, after base64.
const LARGEST_DIRECT: usize = 4 * MB;
const KEPT_FOR: Duration = Duration::from_secs(60 * 60);

/// A file for the caller to save. A browser never shows it as a page of ours, since it may hold a script.
pub enum Download {
    Direct {
        content_type: &'static str,
        bytes: Vec<u8>,
    },
    /// The signed URL of a file too large to answer with.
    Stored(String),
}

impl Download {
    pub async fn of(db: &Db, content_type: &'static str, bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() <= LARGEST_DIRECT {
            return Ok(Self::Direct { content_type, bytes });
        }
        let file = db.file("attachments", db.clock().new_id());
        file.write_for(bytes.into(), KEPT_FOR).await?;
        file.signed_get(content_type).await.map(Self::Stored)
    }
}

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        match self {
            Self::Direct { content_type, bytes } => {
                ([(CONTENT_TYPE, content_type), (CONTENT_DISPOSITION, "attachment")], bytes).into_response()
            }
            Self::Stored(url) => Redirect::to(&url).into_response(),
        }
    }
}
