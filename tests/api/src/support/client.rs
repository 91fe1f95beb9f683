use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use bytes::Bytes;
use http_body_util::BodyExt;
use serde_json::Value;
use tower::ServiceExt;

/// Sends requests to a router, with the headers that it has been given.
#[derive(Clone)]
pub struct Client {
    router: Router,
    headers: Vec<(String, String)>,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Bytes,
    /// Null when the body is not JSON.
    pub json: Value,
    request: String,
}

impl Client {
    pub fn new(router: Router) -> Self {
        Self { router, headers: Vec::new() }
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let others = self.headers.iter().filter(|(other, _)| other != name).cloned();
        Self { router: self.router.clone(), headers: others.chain([(name.to_owned(), value.to_owned())]).collect() }
    }

    pub fn with_token(&self, token: &Value) -> Self {
        self.with_header("authorization", &format!("Bearer {}", super::text(token)))
    }

    /// As the server's listener would tell it.
    pub fn from(&self, ip: &str) -> Self {
        self.at(self.router.clone().layer(axum::Extension(esteira_http::ClientIp(ip.parse().unwrap()))))
    }

    /// The same credentials, at another server.
    pub fn at(&self, router: Router) -> Self {
        Self { router, headers: self.headers.clone() }
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.send("GET", path, Bytes::new()).await
    }

    /// Every row of a paged list.
    pub async fn all(&self, path: &str) -> Vec<Value> {
        let (mut rows, mut after) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("{path}?size=100{after}")).await.ok();
            rows.extend_from_slice(page["content"].as_array().unwrap());
            let Some(next) = page["next"].as_str() else { return rows };
            after = format!("&after={next}");
        }
    }

    pub async fn delete(&self, path: &str) -> Answer {
        self.send("DELETE", path, Bytes::new()).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.json("POST", path, body).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Answer {
        self.json("PATCH", path, body).await
    }

    pub async fn json(&self, method: &str, path: &str, body: Value) -> Answer {
        self.with_header("content-type", "application/json").send(method, path, body.to_string()).await
    }

    pub async fn upload(&self, path: &str, file: impl AsRef<[u8]>) -> Answer {
        self.attach(path, ("model.bpmn", "", ""), file).await
    }

    /// A blank content type or document type is left out.
    pub async fn attach(
        &self,
        path: &str,
        (name, content_type, document_type): (&str, &str, &str),
        file: impl AsRef<[u8]>,
    ) -> Answer {
        let part = |name| format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"");
        let typed = if content_type.is_empty() { String::new() } else { format!("\r\nContent-Type: {content_type}") };
        let head = format!("{}; filename=\"{name}\"{typed}\r\n\r\n", part("file"));
        let tail = match document_type {
            "" => "\r\n--cut--\r\n".to_owned(),
            _ => format!("\r\n{}\r\n\r\n{document_type}\r\n--cut--\r\n", part("documentType")),
        };
        let body = [head.as_bytes(), file.as_ref(), tail.as_bytes()].concat();
        self.with_header("content-type", "multipart/form-data; boundary=cut").send("POST", path, body).await
    }

    pub async fn send(&self, method: &str, path: &str, body: impl Into<Bytes>) -> Answer {
        let request =
            self.headers.iter().fold(Request::builder(), |request, (name, value)| request.header(name, value));
        let request = request.method(method).uri(path).body(Body::from(body.into())).unwrap();
        let (head, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        let bytes = body.collect().await.unwrap().to_bytes();
        let json = serde_json::from_slice(&bytes).unwrap_or_default();
        Answer { status: head.status.as_u16(), headers: head.headers, bytes, json, request: format!("{method} {path}") }
    }
}

impl Answer {
    /// The body, after checking the status.
    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{} answered {}", self.request, String::from_utf8_lossy(&self.bytes));
        self.json
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        self.is(200)
    }

    /// The error's message, after checking its status and code.
    #[track_caller]
    pub fn fails(self, status: u16, code: &str) -> String {
        let body = self.is(status);
        assert_eq!(body["code"], code, "{body}");
        super::text(body.get("message").unwrap_or(&body["error"]))
    }
}
