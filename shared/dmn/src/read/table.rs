//! Compiles a decision table, in whichever language its cells are.

use std::collections::HashSet;

use esteira_expr::{Expression, excerpt};
use roxmltree::Node as Xml;

use super::language::{check_juel_cells, check_language};
use super::{Reader, invalid};
use crate::feel::ast::{Node, Tests};
use crate::feel::types::{Simple, Type};
use crate::sheet::{Column, Row, Sheet};
use crate::table::{Aggregation, Condition, Input, Output, Policy, Rule, Table};
use crate::{Problem, column_place, juel, overlap, rule_place};

/// Each JUEL cell repeats its column's expression, so that is short.
const MAX_JUEL_INPUT: usize = 255;

impl Reader {
    pub(super) fn table(&mut self, element: Xml) -> Result<Table, Problem> {
        element.descendants().try_for_each(check_language)?;
        let sheet = Sheet::read(element);
        let cells = || sheet.rules.iter().flat_map(|rule| rule.inputs.iter().chain(&rule.outputs));
        // JUEL sees variables, but not the parameters or the entries around a nested table.
        let decision = element.parent().filter(|parent| parent.tag_name().name() == "decision");
        let is_surely_juel = decision.is_some() && cells().any(|cell| juel::is_only_juel(cell));
        let is_likely_juel = decision.is_some() && self.is_flowable && !cells().any(|cell| cell.starts_with("not("));
        let mut table = match self.compile(&sheet, is_surely_juel || is_likely_juel) {
            Err(in_juel) if is_likely_juel && !is_surely_juel => self.compile(&sheet, false).map_err(|_| in_juel)?,
            other => other?,
        };
        check_juel_cells(element, table.is_juel)?;
        let mut settings = decision.iter().flat_map(Xml::attributes);
        table.aggregates_distinct = settings.any(|it| it.name() == "forceDMN11" && it.value() == "true");
        if table.policy == Policy::Unique && self.overlap_work > 0 {
            self.warn_of_overlaps(&sheet);
        }
        Ok(table)
    }

    fn warn_of_overlaps(&mut self, sheet: &Sheet) {
        for (first, second) in overlap::find(sheet, &mut self.overlap_work) {
            let rules = format!("as regras {} e {}", first + 1, second + 1);
            self.warn("overlapping_rules", format!("{rules} se sobrepõem, o que a política UNIQUE não admite"));
        }
        if self.overlap_work == 0 {
            self.warn("overlaps_unchecked", "daqui em diante há regras demais para procurar sobreposições".to_owned());
        }
    }

    fn compile(&mut self, sheet: &Sheet, is_juel: bool) -> Result<Table, Problem> {
        let at = |column: &Column, problem: Problem| problem.at(&column_place(label(column)));
        let inputs = sheet.inputs.iter().map(|it| self.input(it, is_juel).map_err(|problem| at(it, problem)));
        let inputs = inputs.collect::<Result<_, _>>()?;
        let outputs = sheet.outputs.iter().map(|it| self.output(it, is_juel).map_err(|problem| at(it, problem)));
        let outputs: Vec<_> = outputs.collect::<Result<_, _>>()?;
        let policy = policy(sheet)?;
        check_outputs(&outputs, policy, is_juel)?;
        let rule = |(index, row)| self.rule(sheet, row, is_juel).map_err(|problem| problem.at(&rule_place(index)));
        let rules = sheet.rules.iter().enumerate().map(rule).collect::<Result<_, _>>()?;
        self.tables += 1;
        let (number, owner) = (self.tables, self.owner.clone());
        Ok(Table { number, owner, is_juel, policy, inputs, outputs, rules, aggregates_distinct: false })
    }

    fn input(&mut self, column: &Column, is_juel: bool) -> Result<Input, Problem> {
        let (label, alias) = (excerpt(label(column)).into_owned(), alias(column).into());
        if is_juel && column.name.len() > MAX_JUEL_INPUT {
            return Err(invalid(format!("a expressão de entrada passa de {MAX_JUEL_INPUT} caracteres")));
        }
        if is_juel {
            return Ok(Input { label, alias, expression: Node::Name(column.name.as_str().into()), kind: kind(column) });
        }
        let expression = self.feel(&column.name, |parser| parser.whole_expression())?;
        Ok(Input { label, alias, expression, kind: self.restricted(kind(column), column.values.as_deref())? })
    }

    fn output(&mut self, column: &Column, is_juel: bool) -> Result<Output, Problem> {
        esteira_expr::check_name(&column.name)?;
        let name = if column.name.is_empty() { self.owner.clone() } else { column.name.as_str().into() };
        let kind = kind(column);
        let values = match column.values.as_deref() {
            Some(values) if is_juel => Some(listed(values, &kind)),
            Some(values) => Some(self.feel(values, |parser| parser.whole_tests())?),
            None => None,
        };
        let default = self.conclusion(column.default.as_deref().unwrap_or_default(), is_juel)?;
        Ok(Output { name, kind, values, default })
    }

    fn rule(&mut self, sheet: &Sheet, row: &Row, is_juel: bool) -> Result<Rule, Problem> {
        let (found, wanted) = ((row.inputs.len(), row.outputs.len()), (sheet.inputs.len(), sheet.outputs.len()));
        if found != wanted {
            let cells = |(inputs, outputs)| format!("{inputs} entrada(s) e {outputs} saída(s)");
            return Err(invalid(format!("há {}, mas a tabela tem {}", cells(found), cells(wanted))));
        }
        let mut rule = Rule {
            id: row.id.as_deref().map(|id| excerpt(id).into()),
            conditions: Vec::new(),
            conclusions: Vec::new(),
        };
        for (index, (column, cell)) in sheet.inputs.iter().zip(&row.inputs).enumerate() {
            let condition = match cell.as_str() {
                "" | "-" => continue,
                _ if is_juel => quoting(cell, juel::condition(&column.name, cell)).map(Condition::Juel),
                _ => self.tests(column, cell).map(Condition::Feel),
            };
            rule.conditions.push((index, condition.map_err(|problem| problem.at(&column_place(label(column))))?));
        }
        for (column, cell) in sheet.outputs.iter().zip(&row.outputs) {
            let conclusion = self.conclusion(cell, is_juel);
            rule.conclusions.push(conclusion.map_err(|problem| problem.at(&column_place(label(column))))?);
        }
        Ok(rule)
    }

    fn tests(&mut self, column: &Column, cell: &str) -> Result<Tests, Problem> {
        let known = self.mentions.len();
        let mut tests = self.feel(cell, |parser| parser.whole_tests())?;
        let names_input = self.mentions[known..].iter().any(|name| [alias(column), &column.name].contains(&&**name));
        tests.options.iter_mut().for_each(|test| test.names_input = names_input);
        if has_decimal_comma(cell) {
            let advice = "a vírgula separa dois testes; para casas decimais, use ponto";
            self.warn("decimal_comma", format!("em '{}', {advice}", excerpt(cell)));
        }
        Ok(tests)
    }

    fn conclusion(&mut self, cell: &str, is_juel: bool) -> Result<Option<Node>, Problem> {
        match cell {
            "" | "-" => Ok(None),
            _ if is_juel => quoting(cell, juel::expression(cell)).map(Node::Juel).map(Some),
            _ => self.feel(cell, |parser| parser.whole_expression()).map(Some),
        }
    }
}

fn label(column: &Column) -> &str {
    column.label.as_deref().unwrap_or(&column.name)
}

fn alias(column: &Column) -> &str {
    column.variable.as_deref().unwrap_or("cellInput")
}

/// `> 1000,50` and `10,05` are valid, as two tests, but were hardly meant so. `1,2` may well be.
fn has_decimal_comma(cell: &str) -> bool {
    let is_digit = |it: char| it.is_ascii_digit();
    let is_split = |(whole, fraction): (&str, &str)| {
        let is_padded = fraction.strip_prefix('0').is_some_and(|rest| rest.starts_with(is_digit));
        whole.ends_with(is_digit) && fraction.starts_with(is_digit) && (is_padded || whole.contains(['<', '>']))
    };
    !cell.contains(['"', '(']) && cell.split(',').zip(cell.split(',').skip(1)).any(is_split)
}

fn kind(column: &Column) -> Type {
    column.type_ref.as_deref().map_or(Type::Any, Type::named)
}

fn quoting(cell: &str, parsed: Result<Expression, esteira_expr::Error>) -> Result<Expression, Problem> {
    parsed.map_err(|error| Problem::new(error.code, format!("{error} (JUEL: {})", excerpt(cell))))
}

/// Flowable's output values: texts with or without quotes, converted to the column's type.
fn listed(values: &str, kind: &Type) -> Tests {
    let test = |value: &str| {
        let value = juel::convert(&value.into(), kind).unwrap_or_default();
        Node::Constant(value).into()
    };
    Tests { is_negated: false, options: esteira_expr::listed(values).map(test).collect() }
}

fn policy(sheet: &Sheet) -> Result<Policy, Problem> {
    let unknown = |what, name| Err(invalid(format!("a {what} '{}' não existe", excerpt(name))));
    Ok(match (sheet.hit_policy.as_str(), sheet.aggregation.as_deref()) {
        ("UNIQUE", _) => Policy::Unique,
        ("FIRST", _) => Policy::First,
        ("PRIORITY", _) => Policy::Priority,
        ("ANY", _) => Policy::Any,
        ("OUTPUT ORDER", _) => Policy::OutputOrder,
        ("RULE ORDER", _) | ("COLLECT", None) => Policy::RuleOrder,
        ("COLLECT", Some("SUM")) => Policy::Aggregate(Aggregation::Sum),
        ("COLLECT", Some("MIN")) => Policy::Aggregate(Aggregation::Min),
        ("COLLECT", Some("MAX")) => Policy::Aggregate(Aggregation::Max),
        ("COLLECT", Some("COUNT")) => Policy::Aggregate(Aggregation::Count),
        ("COLLECT", Some(other)) => return unknown("agregação", other),
        (other, _) => return unknown("política", other),
    })
}

fn check_outputs(outputs: &[Output], policy: Policy, is_juel: bool) -> Result<(), Problem> {
    let names: HashSet<_> = outputs.iter().map(|output| &output.name).collect();
    Err(invalid(match (policy, outputs) {
        (_, []) => "a tabela não tem coluna de saída",
        _ if names.len() < outputs.len() => "cada coluna de saída precisa de um nome só seu",
        (Policy::Aggregate(_), [_, _, ..]) => "uma agregação exige uma única coluna de saída",
        // FEEL also has the least and the greatest of texts and of dates.
        (Policy::Aggregate(how), [Output { kind: Type::Simple(kind), .. }])
            if *kind != Simple::Number && (how == Aggregation::Sum || is_juel && how != Aggregation::Count) =>
        {
            "esta agregação exige uma saída numérica"
        }
        (Policy::Priority | Policy::OutputOrder, _) if outputs.iter().all(|output| output.values.is_none()) => {
            "esta política exige a lista de valores de ao menos uma saída, em ordem de prioridade"
        }
        _ => return Ok(()),
    }))
}
