//! Decision tables: which rules match, and what the hit policy makes of them.

use esteira_expr::Expression;
use jiff::Timestamp;
use serde_json::Value as Json;

use crate::feel::ast::{Arithmetic, Comparison, Node, Tests};
use crate::feel::types::{Simple, Type};
use crate::feel::value::{Members, Name, OVERHEAD, Value};
use crate::model::Element;
use crate::run::Run;
use crate::{MatchedRule, Variables, column_place, juel, rule_place};

#[derive(Debug)]
pub(crate) struct Table {
    /// Tells it from the file's other tables.
    pub(crate) number: usize,
    pub(crate) owner: Name,
    pub(crate) is_juel: bool,
    pub(crate) policy: Policy,
    pub(crate) inputs: Vec<Input>,
    pub(crate) outputs: Vec<Output>,
    pub(crate) rules: Vec<Rule>,
    /// Flowable's `forceDMN11`: equal outputs are aggregated once.
    pub(crate) aggregates_distinct: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Policy {
    Unique,
    First,
    Priority,
    Any,
    /// Also `COLLECT` with no aggregation.
    RuleOrder,
    OutputOrder,
    Aggregate(Aggregation),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Aggregation {
    Sum,
    Min,
    Max,
    Count,
}

#[derive(Debug)]
pub(crate) struct Input {
    pub(crate) label: String,
    /// In JUEL each cell reads the input for itself, and this is only the text.
    pub(crate) expression: Node,
    /// What its FEEL cells may call the input, besides `?`.
    pub(crate) alias: Name,
    pub(crate) kind: Type,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) name: Name,
    pub(crate) kind: Type,
    /// In order of priority.
    pub(crate) values: Option<Tests>,
    pub(crate) default: Option<Node>,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) id: Option<String>,
    /// With their columns. A cell that accepts anything is left out.
    pub(crate) conditions: Vec<(usize, Condition)>,
    pub(crate) conclusions: Vec<Option<Node>>,
}

#[derive(Debug)]
pub(crate) enum Condition {
    Feel(Tests),
    Juel(Expression),
}

pub(crate) struct Answer {
    pub(crate) value: Value,
    /// `None` unless it comes from a table.
    pub(crate) rows: Option<Vec<Members>>,
    /// Its policy gives a list, however many rules match.
    pub(crate) is_multiple: bool,
    pub(crate) has_hit: bool,
}

impl From<Value> for Answer {
    fn from(value: Value) -> Self {
        Self { value, rows: None, is_multiple: false, has_hit: true }
    }
}

impl Answer {
    /// What is not a table counts as one row, with its value under its variable's name.
    pub(crate) fn rows_or_value(&self, element: &Element) -> Vec<Variables> {
        let under = |name: &Name| Variables::from_iter([(name.to_string(), self.value.to_json())]);
        match (&self.rows, element.table()) {
            // A count of no matches has no row, but is still 0.
            (Some(rows), Some(table)) if rows.is_empty() && table.policy == Policy::Aggregate(Aggregation::Count) => {
                table.outputs.iter().map(|output| under(&output.name)).collect()
            }
            (Some(rows), _) => rows.iter().map(row_json).collect(),
            (None, _) => vec![under(&element.variable)],
        }
    }

    /// Each output of a table: a list if the policy gives one, and otherwise its value, or null.
    pub(crate) fn columns(&self, element: &Element) -> Members {
        let (Some(rows), Some(table)) = (&self.rows, element.table()) else { return Members::new() };
        let column = |name: &Name| {
            let mut cells = rows.iter().map(|row| row.get(name).cloned().unwrap_or_default());
            match table.outputs.len() {
                1 => self.value.clone(),
                _ if self.is_multiple => cells.collect(),
                _ => cells.next().unwrap_or_default(),
            }
        };
        table.outputs.iter().map(|output| (output.name.clone(), column(&output.name))).collect()
    }
}

pub(crate) fn row_json(row: &Members) -> Variables {
    row.iter().map(|(name, value)| (name.to_string(), value.to_json())).collect()
}

/// A rule's position, and its outputs.
type Hit = (usize, Members);

impl Run<'_> {
    pub(crate) fn consult(&mut self, table: &Table) -> Option<Answer> {
        let matching = self.defaulting(table.input_defaults(), |run| run.matching(table))?;
        // Only output cells see the outputs' defaults: anywhere else one would hide a value that is missing.
        let defaults = table.input_defaults().into_iter().chain(table.output_defaults(self.now())).collect();
        self.defaulting(defaults, |run| run.apply(table, matching))
    }

    fn apply(&mut self, table: &Table, matching: Vec<usize>) -> Option<Answer> {
        let mut hits = Vec::new();
        for index in matching {
            let cells = table.rules[index].conclusions.iter().map(Option::as_ref);
            hits.push((index, self.at(|| rule_place(index), |run| run.conclude(table, cells))??));
        }
        let mut rows = Vec::new();
        for (index, row) in self.select(table, hits)? {
            let id = || table.rules[index].id.clone();
            self.record(table.number, index, || MatchedRule {
                decision: table.owner.to_string(),
                number: index + 1,
                id: id(),
            });
            // As in Flowable, a rule with no outputs gives no row.
            rows.extend(Some(row).filter(|row| !table.is_juel || !row.is_empty()));
        }
        self.summarize(table, rows)
    }

    fn matching(&mut self, table: &Table) -> Option<Vec<usize>> {
        self.spend(OVERHEAD * (table.inputs.len() + table.outputs.len()))?;
        let inputs = if table.is_juel { Vec::new() } else { self.read_inputs(table)? };
        let mut matching = Vec::new();
        for (index, rule) in table.rules.iter().enumerate() {
            if self.at(|| rule_place(index), |run| run.applies(table, rule, &inputs))?? {
                matching.push(index);
                if table.policy == Policy::First {
                    break;
                }
            }
        }
        Some(matching)
    }

    fn read_inputs(&mut self, table: &Table) -> Option<Vec<Value>> {
        let read = |input: &Input| {
            let admit = |run: &mut Self| Some(run.value(&input.expression)).and_then(|it| run.admit(it, &input.kind));
            self.at(|| column_place(&input.label), admit)?
        };
        table.inputs.iter().map(read).collect()
    }

    fn applies(&mut self, table: &Table, rule: &Rule, inputs: &[Value]) -> Option<bool> {
        self.spend(OVERHEAD)?;
        for (column, condition) in &rule.conditions {
            let holds = |run: &mut Self| match condition {
                Condition::Feel(tests) => run.feel_holds(&table.inputs[*column], inputs.get(*column)?, tests),
                Condition::Juel(expression) => run.juel_holds(expression),
            };
            if self.at(|| column_place(&table.inputs[*column].label), holds)? != Some(true) {
                return Some(false);
            }
        }
        Some(true)
    }

    fn feel_holds(&mut self, input: &Input, value: &Value, tests: &Tests) -> Option<bool> {
        if !tests.options.iter().any(|test| test.names_input) {
            return self.passes(value, tests);
        }
        self.scoped(|run| {
            run.locals.push((input.alias.clone(), value.clone()));
            run.passes(value, tests)
        })
    }

    fn conclude<'t>(&mut self, table: &Table, cells: impl Iterator<Item = Option<&'t Node>>) -> Option<Members> {
        self.spend(OVERHEAD * (32 + table.outputs.len()))?;
        let mut row = Members::new();
        for (output, cell) in table.outputs.iter().zip(cells) {
            let Some(cell) = cell else { continue };
            let value = self.at(|| column_place(&output.name), |run| run.output(table, output, cell))??;
            row.insert(output.name.clone(), value);
        }
        Some(row)
    }

    fn output(&mut self, table: &Table, output: &Output, cell: &Node) -> Option<Value> {
        let value = self.value(cell);
        self.spend(value.weight())?;
        if table.is_juel {
            let value =
                juel::convert(&value, &output.kind).or_else(|| self.refuse(&value, "não é do tipo da coluna"))?;
            // The rules after this one can read it.
            self.variables.own.insert(output.name.to_string(), value.to_json());
            return Some(value);
        }
        let value = match table.policy {
            // The type is that of the count.
            Policy::Aggregate(Aggregation::Count) => value,
            // A column may carry the type of the whole list that its policy gives.
            _ if !matches!(value, Value::List(_)) => self.admit(value, &output.kind)?.single().clone(),
            _ => self.admit(value, &output.kind)?,
        };
        match &output.values {
            Some(allowed) if !value.is_null() && self.passes(&value, allowed) != Some(true) => {
                self.refuse(&value, "não está entre os valores permitidos")
            }
            _ => Some(value),
        }
    }

    /// The hits that count, in the order in which they do.
    fn select(&mut self, table: &Table, mut hits: Vec<Hit>) -> Option<Vec<Hit>> {
        match (table.policy, hits.as_slice()) {
            (Policy::Unique, [(first, _), (second, _), ..]) => {
                return self.violation(*first, *second, "se aplicam, mas a política UNIQUE admite só uma");
            }
            (Policy::Any, [(first, row), others @ ..]) => {
                let row = row.clone().into();
                if let Some((second, _)) = others.iter().find(|(_, other)| !self.same(&row, &other.clone().into())) {
                    return self.violation(*first, *second, "dão saídas diferentes, o que a política ANY não admite");
                }
            }
            (Policy::Priority | Policy::OutputOrder, _) => {
                hits.sort_by_cached_key(|(_, row)| self.ranks(table, row));
                hits.truncate(if table.policy == Policy::Priority { 1 } else { usize::MAX });
            }
            _ => {}
        }
        Some(hits)
    }

    fn violation<T>(&mut self, first: usize, second: usize, what: &str) -> Option<T> {
        self.fail("hit_policy_violated", format!("as regras {} e {} {what}", first + 1, second + 1))
    }

    /// Where each output stands among its column's values. One that is not there comes last.
    fn ranks(&mut self, table: &Table, row: &Members) -> Vec<usize> {
        let mut rank = |output: &Output| {
            let value = row.get(&output.name)?;
            self.spend(0)?;
            output.values.as_ref()?.options.iter().position(|test| self.passes_one(value, test) == Some(true))
        };
        table.outputs.iter().map(|output| rank(output).unwrap_or(usize::MAX)).collect()
    }

    fn summarize(&mut self, table: &Table, mut rows: Vec<Members>) -> Option<Answer> {
        let is_multiple = matches!(table.policy, Policy::RuleOrder | Policy::OutputOrder);
        let has_hit = !rows.is_empty();
        if rows.is_empty() && table.outputs.iter().any(|output| output.default.is_some()) {
            rows.push(self.conclude(table, table.outputs.iter().map(|output| output.default.as_ref()))?);
        } else if let (Policy::Aggregate(aggregation), [output]) = (table.policy, table.outputs.as_slice()) {
            let value = self.at(|| column_place(&output.name), |run| run.aggregate(table, aggregation, &rows))??;
            let rows = rows.first().map(|_| Members::from([(output.name.clone(), value.clone())]));
            return Some(Answer { value, rows: Some(rows.into_iter().collect()), is_multiple, has_hit });
        }
        rows.truncate(if is_multiple { usize::MAX } else { 1 });
        let mut values = rows.iter().map(|row| table.value_of(row));
        let value = if is_multiple { values.collect() } else { values.next().unwrap_or_default() };
        Some(Answer { value: self.keep(value)?, rows: Some(rows), is_multiple, has_hit })
    }

    fn aggregate(&mut self, table: &Table, aggregation: Aggregation, rows: &[Members]) -> Option<Value> {
        let values: Vec<_> = rows.iter().flat_map(Members::values).cloned().collect();
        let values = if table.aggregates_distinct { self.distinct(&values)? } else { values };
        let result = match (aggregation, values.split_first()) {
            (Aggregation::Count, _) => Some(values.len().into()),
            (_, None) => Some(Value::Null),
            (Aggregation::Min, _) => self.extreme(&values, Comparison::Less),
            (Aggregation::Max, _) => self.extreme(&values, Comparison::Greater),
            (Aggregation::Sum, _) => {
                values.iter().try_fold(Value::from(0_i64), |sum, it| self.arithmetic(Arithmetic::Add, &sum, it))
            }
        };
        result.or_else(|| self.refuse(&values.into(), "não pode ser agregado"))
    }
}

impl Table {
    /// In JUEL a boolean input that is missing is false.
    fn input_defaults(&self) -> Vec<(&str, Json)> {
        let inputs = self.inputs.iter().filter(|_| self.is_juel);
        let defaults = inputs.filter_map(|input| match (&input.kind, &input.expression) {
            (Type::Simple(Simple::Bool), Node::Name(name)) => Some((&**name, false.into())),
            _ => None,
        });
        defaults.collect()
    }

    /// What a JUEL cell reads of an output that no rule has set yet.
    fn output_defaults(&self, now: Timestamp) -> impl Iterator<Item = (&str, Json)> {
        self.outputs.iter().filter(|_| self.is_juel).map(move |output| {
            let initial = match output.kind {
                Type::Simple(Simple::Number) => 0.into(),
                Type::Simple(Simple::Date) => now.to_string().into(),
                _ => "".into(),
            };
            (&*output.name, initial)
        })
    }

    /// The value of its one output, or else a context of them all.
    fn value_of(&self, row: &Members) -> Value {
        let value = |output: &Output| row.get(&output.name).cloned().unwrap_or_default();
        match self.outputs.as_slice() {
            [only] => value(only),
            all => Members::from_iter(all.iter().map(|output| (output.name.clone(), value(output)))).into(),
        }
    }
}
