//! Finds rules that the same input could match. Only cells made of literals are judged, so a pair that is reported does
//! overlap, but for some pairs of negations.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use jiff::tz::TimeZone;

use crate::Sheet;
use crate::feel::ast::{Comparison, Node, Tests};
use crate::feel::operators::order;
use crate::feel::value::Value;
use crate::feel::{Names, Parser};

const MOST_PAIRS: usize = 20;

/// A value, and whether the end lies just below it (-1), on it (0) or just above it (1). `None` is infinity.
type End = Option<(Value, i8)>;

struct Interval(End, End);

/// What a cell accepts: what lies in the intervals, or else all that does not.
struct Accepted {
    is_complement: bool,
    intervals: Vec<Interval>,
}

/// The first pairs of rules that overlap, by position. `work` is how many intervals may still be compared.
pub(crate) fn find(sheet: &Sheet, work: &mut usize) -> Vec<(usize, usize)> {
    let mut names = Names::default();
    let mut read = |cell: &String| {
        // JUEL's simple cells are FEEL's, but for the sign of equality and the quotes.
        let cell = cell.strip_prefix("==").unwrap_or(cell).trim();
        let cell = if cell.starts_with('\'') { cell.replace('\'', "\"") } else { cell.to_owned() };
        accepted(&Parser::new(&cell, &mut names).ok()?.whole_tests().ok()?)
    };
    // Columns of one expression, such as a band's two ends, are judged as one.
    let mut merged = |cells: &[String]| {
        let mut by_input = BTreeMap::<_, Accepted>::new();
        for (column, cell) in sheet.inputs.iter().zip(cells) {
            let (cell, earlier) = (read(cell)?, by_input.remove(&column.name));
            by_input.insert(&column.name, if let Some(earlier) = earlier { earlier.and(cell)? } else { cell });
        }
        Some(by_input.into_values().collect())
    };
    let rules = sheet.rules.iter().enumerate().filter_map(|(index, rule)| Some((index, merged(&rule.inputs)?)));
    let rules: Vec<(usize, Vec<Accepted>)> = rules.collect();
    let mut pairs = Vec::new();
    for (position, (later, cells)) in rules.iter().enumerate() {
        for (earlier, others) in &rules[..position] {
            if *work == 0 || pairs.len() == MOST_PAIRS {
                return pairs;
            }
            let mut intersect = |(a, b): (&Accepted, &Accepted)| {
                *work = work.saturating_sub((a.intervals.len() * b.intervals.len()).max(1));
                *work > 0 && a.intersects(b)
            };
            if cells.iter().zip(others).all(&mut intersect) {
                pairs.push((*earlier, *later));
            }
        }
    }
    pairs
}

fn accepted(tests: &Tests) -> Option<Accepted> {
    let end = |node: &Node, side: i8| match node {
        Node::Constant(value) => Some(Some((value.clone(), side))),
        _ => None,
    };
    let mut intervals = Vec::new();
    for test in &tests.options {
        intervals.push(match &test.node {
            Node::Interval(ends) => {
                Interval(end(&ends[0].0, i8::from(!ends[0].1))?, end(&ends[1].0, -i8::from(!ends[1].1))?)
            }
            Node::Comparison(Comparison::Less, node) => Interval(None, end(node, -1)?),
            Node::Comparison(Comparison::LessOrEqual, node) => Interval(None, end(node, 0)?),
            Node::Comparison(Comparison::Greater, node) => Interval(end(node, 1)?, None),
            Node::Comparison(Comparison::GreaterOrEqual, node) => Interval(end(node, 0)?, None),
            Node::Comparison(Comparison::Equal, node) => Interval(end(node, 0)?, end(node, 0)?),
            Node::Comparison(Comparison::NotEqual, node) if tests.options.len() == 1 => {
                let intervals = vec![Interval(end(node, 0)?, end(node, 0)?)];
                return Some(Accepted { is_complement: !tests.is_negated, intervals });
            }
            node => Interval(end(node, 0)?, end(node, 0)?),
        });
    }
    Some(Accepted { is_complement: tests.is_negated, intervals })
}

impl Accepted {
    /// What both accept, where that is simple to say.
    fn and(self, other: Self) -> Option<Self> {
        let is_anything = |it: &Self| it.is_complement && it.intervals.is_empty();
        match (&self.intervals[..], &other.intervals[..]) {
            _ if is_anything(&self) => Some(other),
            _ if is_anything(&other) => Some(self),
            ([a], [b]) if !self.is_complement && !other.is_complement => {
                let low = if b.0.is_some() && reaches(&a.0, &b.0) { &b.0 } else { &a.0 };
                let high = if b.1.is_some() && reaches(&b.1, &a.1) { &b.1 } else { &a.1 };
                let intervals = reaches(low, high).then(|| Interval(low.clone(), high.clone())).into_iter().collect();
                Some(Self { is_complement: false, intervals })
            }
            _ => None,
        }
    }

    fn intersects(&self, other: &Self) -> bool {
        let (own, others) = (&self.intervals, &other.intervals);
        match (self.is_complement, other.is_complement) {
            (false, false) => own.iter().any(|a| others.iter().any(|b| reaches(&a.0, &b.1) && reaches(&b.0, &a.1))),
            (false, true) => own.iter().any(|a| !others.iter().any(|b| b.contains(a))),
            (true, false) => other.intersects(self),
            (true, true) => true,
        }
    }
}

impl Interval {
    fn contains(&self, inner: &Self) -> bool {
        let is_bounded = |outer: &End, inner: &End| outer.is_none() || inner.is_some();
        is_bounded(&self.0, &inner.0)
            && is_bounded(&self.1, &inner.1)
            && reaches(&self.0, &inner.0)
            && reaches(&inner.1, &self.1)
    }
}

/// Whether `low` is not above `high`.
fn reaches(low: &End, high: &End) -> bool {
    let (Some((low, low_side)), Some((high, high_side))) = (low, high) else { return true };
    let ordering = match (low, high) {
        (Value::Bool(low), Value::Bool(high)) => Some(low.cmp(high)),
        (Value::Null, Value::Null) => Some(Ordering::Equal),
        _ => order(low, high, &TimeZone::UTC),
    };
    ordering.is_some_and(|ordering| ordering.then(low_side.cmp(high_side)).is_le())
}
