//! What an evaluation gives.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Variables;
use crate::model::{Element, Logic};
use crate::table::Answer;

#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// The result as DMN defines it.
    pub value: Value,
    /// A table's rows, or those of a service's output tables. An empty cell is left out.
    pub results: Vec<Variables>,
    /// The rules whose outputs were used, in every table that was consulted.
    pub matched_rules: Vec<MatchedRule>,
    /// What Flowable's decision task sets: the outputs of a single hit, or else a list of rows under the decision's key.
    pub variables: Variables,
    /// False when only tables give the result, and none of their rules gave an output. A default output is no hit.
    pub has_hit: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchedRule {
    /// The key of the decision, or the name of the knowledge model, that holds the table.
    pub decision: String,
    /// From 1.
    pub number: usize,
    pub id: Option<String>,
}

impl Outcome {
    /// `answers` are those of the decision, or of the service's outputs.
    pub(crate) fn new(
        element: &Element,
        value: Value,
        answers: &[(&Element, &Answer)],
        matched_rules: Vec<MatchedRule>,
    ) -> Self {
        let results =
            answers.iter().flat_map(|(_, answer)| answer.rows.iter().flatten()).map(crate::table::row_json).collect();
        let rows = answers.iter().map(|(output, answer)| (output.key.to_string(), answer.rows_or_value(output)));
        let variables = if answers.iter().any(|(_, answer)| answer.is_multiple) {
            let lists: Variables = rows.map(|(key, rows)| (key, rows.into())).collect();
            match element.logic {
                Logic::Service(_) => Variables::from_iter([(element.key.to_string(), lists.into())]),
                _ => lists,
            }
        } else {
            rows.flat_map(|(_, rows)| rows).flatten().collect()
        };
        Self { value, results, matched_rules, variables, has_hit: answers.iter().any(|(_, answer)| answer.has_hit) }
    }
}
