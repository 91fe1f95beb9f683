use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;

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

/// The same for a file that a user has sent, under the name that they gave it.
pub struct NamedDownload {
    pub name: String,
    pub content_type: &'static str,
    pub bytes: Bytes,
}

impl IntoResponse for NamedDownload {
    fn into_response(self) -> Response {
        // Older clients read only the first name, which has to be ASCII.
        let plain = self.name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-_ ".contains(c), "_");
        let exact = form_urlencoded::byte_serialize(self.name.as_bytes()).collect::<String>();
        let exact = exact.replace('+', "%20").replace('*', "%2A");
        let disposition = format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}");
        let fixed = [(CONTENT_TYPE, self.content_type), (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'")];
        (fixed, [(CONTENT_DISPOSITION, disposition)], self.bytes).into_response()
    }
}
