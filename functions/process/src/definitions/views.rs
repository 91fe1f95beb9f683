use esteira_core::UserId;
use esteira_engine::{Finding, Severity};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::config::ProcessConfig;
use super::{Definition, ModelKind, Version};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionView {
    /// `key:version`.
    definition_id: String,
    key: String,
    name: Option<String>,
    version: u32,
    #[serde(rename = "type")]
    kind: ModelKind,
    /// Until some version is published, none is, and the latest one starts.
    published: bool,
    start_form_key: Option<String>,
    deployed_at: Timestamp,
    deployed_by: UserId,
}

impl VersionView {
    pub fn new(definition: &Definition, version: Version) -> Self {
        Self {
            definition_id: format!("{}:{}", version.key, version.number),
            key: version.key,
            name: version.name,
            version: version.number,
            kind: definition.kind,
            published: definition.published == Some(version.number),
            start_form_key: version.start_form_key,
            deployed_at: version.deployed,
            deployed_by: version.deployed_by,
        }
    }
}

/// The version number in a `definitionId` of this key.
pub fn version_in(definition_id: &str, key: &str) -> Option<u32> {
    definition_id.strip_prefix(key)?.strip_prefix(':')?.parse().ok()
}

/// A definition, as the version that starts.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DefinitionView {
    #[serde(flatten)]
    pub current: VersionView,
    pub latest_version: u32,
    pub suspended: bool,
    #[serde(flatten)]
    pub config: ProcessConfig,
}

/// The new version of the file's first executable process.
#[derive(Serialize, ToSchema)]
pub struct Deployment {
    #[serde(flatten)]
    pub version: VersionView,
    pub warnings: Vec<FindingView>,
}

#[derive(Serialize, ToSchema)]
pub struct Validation {
    pub deployable: bool,
    pub findings: Vec<FindingView>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FindingView {
    /// `ERROR` or `WARNING`.
    severity: &'static str,
    code: &'static str,
    element_id: Option<String>,
    message: String,
}

impl From<Finding> for FindingView {
    fn from(Finding { severity, code, element_id, message }: Finding) -> Self {
        Self { severity: if severity == Severity::Error { "ERROR" } else { "WARNING" }, code, element_id, message }
    }
}
