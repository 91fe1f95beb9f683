use std::collections::BTreeMap;

use esteira_core::{UserId, valid};
use esteira_dmn::{Column, Kind, Language, MatchedRule, Outcome, Problem, Row, Sheet, Variables};
use garde::Validate;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::records::{DecisionKind, Version};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DecisionView {
    key: String,
    name: Option<String>,
    version: u32,
    #[serde(rename = "type")]
    kind: DecisionKind,
    deployed_at: Timestamp,
    deployed_by: UserId,
}

impl From<Version> for DecisionView {
    fn from(Version { key, number, name, kind, deployed, deployed_by, .. }: Version) -> Self {
        Self { key, name, version: number, kind, deployed_at: deployed, deployed_by }
    }
}

impl From<Kind> for DecisionKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Table => Self::Table,
            Kind::Expression => Self::Expression,
            Kind::Service => Self::Service,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum TableLanguage {
    Feel,
    Juel,
}

impl From<Language> for TableLanguage {
    fn from(language: Language) -> Self {
        match language {
            Language::Feel => Self::Feel,
            Language::Juel => Self::Juel,
        }
    }
}

/// What the audit log keeps of a deploy or a removal.
#[derive(Serialize)]
pub(super) struct Noted<'a> {
    /// By key.
    versions: BTreeMap<&'a str, u32>,
    total: usize,
}

impl<'a> Noted<'a> {
    /// An entry must stay small, and a file may have thousands.
    const MOST: usize = 50;

    pub(super) fn of(all: &'a [Version]) -> Self {
        Self { versions: all.iter().take(Self::MOST).map(|it| (&*it.key, it.number)).collect(), total: all.len() }
    }
}

#[derive(Serialize, ToSchema)]
pub struct DecisionDeployment {
    /// Those that got a new version.
    decisions: Vec<DecisionView>,
    warnings: Vec<DecisionWarning>,
}

#[derive(Serialize, ToSchema)]
struct DecisionWarning {
    code: &'static str,
    message: String,
}

impl DecisionDeployment {
    pub(super) fn new(versions: Vec<Version>, warnings: Vec<Problem>) -> Self {
        let warnings =
            warnings.into_iter().map(|Problem { code, message }| DecisionWarning { code, message }).collect();
        Self { decisions: versions.into_iter().map(Into::into).collect(), warnings }
    }
}

#[derive(Serialize, ToSchema)]
pub struct DecisionDetails {
    #[serde(flatten)]
    pub(super) decision: DecisionView,
    /// Null unless the decision is a table.
    pub(super) table: Option<TableView>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = DecisionTable)]
pub(super) struct TableView {
    language: TableLanguage,
    hit_policy: String,
    aggregation: Option<String>,
    inputs: Vec<DecisionColumn>,
    outputs: Vec<DecisionColumn>,
    rules: Vec<DecisionRule>,
}

impl TableView {
    pub(super) fn new(Sheet { hit_policy, aggregation, inputs, outputs, rules }: Sheet, language: Language) -> Self {
        let column = |Column { name, label, type_ref, values, default, .. }| DecisionColumn {
            name,
            label,
            type_ref,
            values,
            default,
        };
        let rule = |Row { id, description, inputs, outputs, annotations }| DecisionRule {
            id,
            description,
            inputs,
            outputs,
            annotations,
        };
        let [inputs, outputs] = [inputs, outputs].map(|columns| columns.into_iter().map(column).collect());
        Self {
            language: language.into(),
            hit_policy,
            aggregation,
            inputs,
            outputs,
            rules: rules.into_iter().map(rule).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DecisionColumn {
    /// An input's expression, or an output's name.
    name: String,
    label: Option<String>,
    type_ref: Option<String>,
    /// The allowed values.
    values: Option<String>,
    default: Option<String>,
}

/// Its cells are written as in the table, one for each column.
#[derive(Serialize, Deserialize, ToSchema)]
pub(super) struct DecisionRule {
    id: Option<String>,
    description: Option<String>,
    inputs: Vec<String>,
    outputs: Vec<String>,
    #[serde(default)]
    annotations: Vec<String>,
}

impl From<DecisionRule> for Row {
    fn from(DecisionRule { id, description, inputs, outputs, annotations }: DecisionRule) -> Self {
        Self { id, description, inputs, outputs, annotations }
    }
}

/// Either `rules` or `xml`.
#[derive(Deserialize, Validate, ToSchema)]
#[garde(allow_unvalidated)]
pub struct DecisionChange {
    /// Replaces all of the table's rules.
    pub(super) rules: Option<Vec<DecisionRule>>,
    /// The one that `rules` are in, by default the table's. Rules that would be read in the other are refused.
    pub(super) language: Option<TableLanguage>,
    /// A whole DMN file that has this decision.
    pub(super) xml: Option<String>,
    /// The version that was edited. If that is no longer the current one, the answer is 409.
    pub(super) version: Option<u32>,
}

#[derive(Deserialize, Validate, ToSchema)]
pub struct Evaluate {
    /// By name. Dates are ISO 8601 texts.
    #[garde(skip)]
    #[schema(value_type = Object)]
    pub(super) inputs: Variables,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    /// The result as DMN defines it.
    value: Value,
    /// A table's rows. Empty when no rule matches.
    #[schema(value_type = Vec<Object>)]
    results: Vec<Variables>,
    /// In every table that was consulted.
    matched_rules: Vec<MatchedRuleView>,
    version: u32,
}

#[derive(Serialize, ToSchema)]
#[schema(as = MatchedRule)]
pub struct MatchedRuleView {
    decision: String,
    /// From 1.
    number: usize,
    id: Option<String>,
}

impl From<MatchedRule> for MatchedRuleView {
    fn from(MatchedRule { decision, number, id }: MatchedRule) -> Self {
        Self { decision, number, id }
    }
}

impl Evaluation {
    pub(super) fn new(version: u32, Outcome { value, results, matched_rules, .. }: Outcome) -> Self {
        Self { value, results, matched_rules: matched_rules.into_iter().map(Into::into).collect(), version }
    }
}

#[derive(Deserialize, Validate, ToSchema)]
#[schema(as = NewDecisionTemplate)]
pub struct NewTemplate {
    #[garde(custom(template_key))]
    pub(super) key: String,
    #[garde(custom(valid::name))]
    pub(super) name: String,
    #[garde(length(chars, max = 2000))]
    pub(super) description: Option<String>,
    /// A whole DMN file.
    #[garde(skip)]
    pub(super) xml: String,
}

/// What is left out stays as it is.
#[derive(Deserialize, Validate, ToSchema)]
#[schema(as = DecisionTemplateChange)]
pub struct TemplateChange {
    #[garde(inner(custom(valid::name)))]
    pub(super) name: Option<String>,
    #[garde(length(chars, max = 2000))]
    pub(super) description: Option<String>,
    #[garde(skip)]
    pub(super) xml: Option<String>,
}

/// Wider than a slug, so that it can be the decision's own id.
fn template_key(key: &str, _: &()) -> garde::Result {
    let is_plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    valid::ensure(is_plain && (1..=100).contains(&key.len()), "deve ter de 1 a 100 letras, dígitos, '-' ou '_'")
}
