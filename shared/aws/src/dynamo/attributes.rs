//! How a row is laid out: `pk`, `sk`, then `body` with `ver` for a value or `tally` for a counter, and `expires`.
//! None of these is a word that DynamoDB's expressions reserve.

use std::collections::HashMap;

use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use esteira_core::{Error, Result};
use esteira_store::ports::{Item, Key, Version};

pub type Attributes = HashMap<String, AttributeValue>;

pub fn number(value: i64) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

pub fn key_of(key: &Key) -> Attributes {
    [("pk", &key.partition), ("sk", &key.sort)]
        .map(|(name, text)| (name.into(), AttributeValue::S(text.clone())))
        .into()
}

pub fn row_of(key: &Key, value: &[u8], version: Version, expires: Option<i64>) -> Attributes {
    let mut row = key_of(key);
    row.insert("body".into(), AttributeValue::B(Blob::new(value)));
    row.insert("ver".into(), number(version.0));
    row.extend(expires.map(|expires| ("expires".into(), number(expires))));
    row
}

pub fn key_in(row: &Attributes) -> Result<Key> {
    let text = |name| row.get(name).and_then(|value| value.as_s().ok()).cloned().ok_or_else(|| foreign(name));
    Ok(Key { partition: text("pk")?, sort: text("sk")? })
}

pub fn item_in(mut row: Attributes) -> Result<Item> {
    let value = match row.remove("body") {
        Some(AttributeValue::B(bytes)) => bytes.into_inner().into(),
        Some(_) => return Err(foreign("body")),
        None => Default::default(),
    };
    let parse = |value: &AttributeValue| value.as_n().ok()?.parse::<i64>().ok();
    let integer = |name| row.get(name).map(|value| parse(value).ok_or_else(|| foreign(name))).transpose();
    let version = Version(integer("ver")?.unwrap_or(0));
    Ok(Item { value, version, count: integer("tally")?.unwrap_or(0), expires: integer("expires")? })
}

fn foreign(attribute: &str) -> Error {
    Error::internal(format_args!("the table holds a row whose `{attribute}` Esteira did not write"))
}
