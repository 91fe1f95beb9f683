//! A process's settings, which hold for all of its versions.

use esteira_core::{Error, Result, patch};
use garde::Validate;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::attachments::AttachmentPolicy;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ProcessConfig {
    pub description: Option<String>,
    pub attachment_policy: AttachmentPolicy,
    /// The server also checks start forms, and each field's format.
    pub strict_forms: bool,
}

/// A member that is left out stays as it is.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct ConfigChange {
    /// Null clears it.
    #[serde(default, deserialize_with = "patch::present")]
    #[garde(inner(length(chars, max = 4_000)))]
    #[schema(value_type = Option<String>)]
    description: Option<Option<String>>,
    /// Replaced whole. Null goes back to the default.
    #[serde(default, deserialize_with = "patch::present")]
    #[garde(dive)]
    #[schema(value_type = Option<AttachmentPolicy>)]
    attachment_policy: Option<Option<AttachmentPolicy>>,
    strict_forms: Option<bool>,
    #[schema(ignore, value_type = Option<String>)]
    business_key_template: Option<IgnoredAny>,
    #[schema(ignore, value_type = Option<bool>)]
    unique_business_key: Option<IgnoredAny>,
    #[schema(ignore, value_type = Option<String>)]
    mcp_policy: Option<IgnoredAny>,
}

impl ProcessConfig {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub fn apply(&mut self, change: &ConfigChange) -> Result<()> {
        // Someone who asked for unique keys and was ignored would think that doubled invoices are refused.
        let unsupported = [
            ("businessKeyTemplate", change.business_key_template),
            ("uniqueBusinessKey", change.unique_business_key),
            ("mcpPolicy", change.mcp_policy),
        ];
        if let Some((name, _)) = unsupported.iter().find(|(_, sent)| sent.is_some()) {
            let message = format!("Esta versão não oferece {name}. Nada foi alterado; envie o corpo sem ele.");
            return Err(Error::invalid("setting_not_supported", message));
        }
        patch::set(&mut self.description, &change.description);
        patch::set(&mut self.attachment_policy, &change.attachment_policy.clone().map(Option::unwrap_or_default));
        patch::set(&mut self.strict_forms, &change.strict_forms);
        Ok(())
    }
}
