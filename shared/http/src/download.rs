use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

/// A file for the caller to save. A browser never shows it as a page of ours, since it may hold a script.
pub struct Download {
    pub content_type: &'static str,
    pub bytes: Vec<u8>,
}

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, self.content_type), (CONTENT_DISPOSITION, "attachment")], self.bytes).into_response()
    }
}
