use esteira_core::KeyPart;
use esteira_engine::TokenId;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

esteira_core::id!(InstanceId);

/// The id of any instance: that of a call tree, and for a called instance a dot and its token.
#[derive(Clone, Copy, PartialEq)]
pub struct InstanceRef(pub InstanceId, pub TokenId);

/// The id of a task, a wait or a failed job. It names its call tree, so finding it takes no index.
#[derive(Clone, Copy, PartialEq)]
pub struct TokenRef(pub InstanceId, pub TokenId);

impl From<InstanceId> for InstanceRef {
    fn from(root: InstanceId) -> Self {
        Self(root, TokenId::ROOT)
    }
}

/// Both are a text on the wire, and a pair in a key.
macro_rules! text_id {
    ($name:ident, $format:path, $split:expr) => {
        impl ToSchema for $name {}

        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                String::schema()
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&$format(self.1, self.0))
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let (text, split): (_, fn(&str) -> Option<(&str, &str)>) = (String::deserialize(deserializer)?, $split);
                let parse = |(root, token): (&str, &str)| {
                    Some(Self(InstanceId(root.parse().ok()?), TokenId(token.parse().ok()?)))
                };
                split(&text).and_then(parse).ok_or_else(|| de::Error::custom("not an id"))
            }
        }

        impl KeyPart for $name {
            fn push_to(&self, key: &mut String) {
                (self.0, self.1.0).push_to(key);
            }
        }
    };
}

text_id!(InstanceRef, TokenId::instance_id, |text| text.split_once('.').or(Some((text, "0"))));
text_id!(TokenRef, TokenId::wait_id, |text| text.rsplit_once('-'));
