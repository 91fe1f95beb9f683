//! A stored value is plain JSON or, when it has a header, a zero byte, the header's JSON, a line feed and the JSON.

use bytes::Bytes;
use esteira_core::{Error, Result, Uuid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    /// The JSON is in this blob. What the row has in its place, if anything, is a patch to that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blob: Option<String>,
    /// The commit that wrote the value left rows in this outbox, which may not have been applied yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outbox: Option<Uuid>,
}

pub(crate) fn wrap(header: &Header, json: Bytes) -> Bytes {
    if *header == Header::default() { json } else { [&[0][..], &encode(header), b"\n", &json].concat().into() }
}

pub(crate) fn unwrap(value: Bytes) -> Result<(Header, Bytes)> {
    if value.first() != Some(&0) {
        return Ok((Header::default(), value));
    }
    let end = value.iter().position(|&byte| byte == b'\n').ok_or_else(|| Error::internal("a stored header is cut"))?;
    Ok((decode(&value[1..end])?, value.slice(end + 1..)))
}

#[expect(clippy::expect_used, reason = "only a map whose keys are not text or numbers can fail, on its first use")]
pub(crate) fn encode(value: &(impl Serialize + ?Sized)) -> Bytes {
    let mut json = Vec::with_capacity(512);
    serde_json::to_writer(&mut json, value).expect("stored types serialize to JSON");
    json.into()
}

pub(crate) fn decode<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json)
        .map_err(|error| Error::internal(format_args!("unreadable stored {}: {error}", std::any::type_name::<T>())))
}
