use esteira_core::KeyPart;
use esteira_engine::TokenId;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

esteira_core::id!(InstanceId);

/// The id of a task, a wait or a failed job. It names its instance, so finding it takes no index.
#[derive(Clone, Copy, PartialEq)]
pub struct TokenRef(pub InstanceId, pub TokenId);

impl ToSchema for TokenRef {}

impl PartialSchema for TokenRef {
    fn schema() -> RefOr<Schema> {
        String::schema()
    }
}

impl Serialize for TokenRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}-{}", self.0, self.1.0))
    }
}

impl<'de> Deserialize<'de> for TokenRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parse = |(instance, token): (&str, &str)| {
            Some(Self(InstanceId(instance.parse().ok()?), TokenId(token.parse().ok()?)))
        };
        String::deserialize(deserializer)?
            .rsplit_once('-')
            .and_then(parse)
            .ok_or_else(|| de::Error::custom("not an id"))
    }
}

impl KeyPart for TokenRef {
    fn push_to(&self, key: &mut String) {
        (self.0, self.1.0).push_to(key);
    }
}
