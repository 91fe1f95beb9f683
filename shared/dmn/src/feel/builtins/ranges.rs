//! `range()`, and the relations between points and ranges. A point is taken as the range of just itself.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::{Builtin, Call, builtin};
use crate::feel::ast::{Comparison, Node};
use crate::feel::operators::order;
use crate::feel::value::Value;
use crate::feel::{Names, Parser};

const PAIR: &[&[&str]] = &[&["point1", "point2"], &["point", "range"], &["range", "point"], &["range1", "range2"]];
const START: usize = 0;
const END: usize = 1;

pub(super) static ALL: &[Builtin] = &[
    builtin("range", &[&["from"]], range),
    builtin("before", PAIR, |call| relate(call, |at| at[END][START] == Less)),
    builtin("after", PAIR, |call| relate(call, |at| at[START][END] == Greater)),
    builtin("meets", PAIR, |call| relate(call, |at| at[END][START] == Equal)),
    builtin("met by", PAIR, |call| relate(call, |at| at[START][END] == Equal)),
    builtin("overlaps", PAIR, |call| relate(call, overlap)),
    builtin("overlaps before", PAIR, |call| {
        relate(call, |at| overlap(at) && at[START][START].is_lt() && at[END][END].is_le())
    }),
    builtin("overlaps after", PAIR, |call| {
        relate(call, |at| overlap(at) && at[START][START].is_gt() && at[END][END].is_ge())
    }),
    builtin("finishes", PAIR, |call| relate(call, |at| at[END][END].is_eq() && at[START][START].is_ge())),
    builtin("finished by", PAIR, |call| relate(call, |at| at[END][END].is_eq() && at[START][START].is_le())),
    builtin("includes", PAIR, |call| relate(call, |at| at[START][START].is_le() && at[END][END].is_ge())),
    builtin("during", PAIR, |call| relate(call, |at| at[START][START].is_ge() && at[END][END].is_le())),
    builtin("starts", PAIR, |call| relate(call, |at| at[START][START].is_eq() && at[END][END].is_le())),
    builtin("started by", PAIR, |call| relate(call, |at| at[START][START].is_eq() && at[END][END].is_ge())),
    builtin("coincides", PAIR, |call| relate(call, |at| at[START][START].is_eq() && at[END][END].is_eq())),
];

/// How each end of the first argument lies to each end of the second.
type Positions = [[Ordering; 2]; 2];

fn overlap(at: Positions) -> bool {
    at[END][START].is_ge() && at[START][END].is_le()
}

fn relate(call: &mut Call, holds: fn(Positions) -> bool) -> Option<Value> {
    // An end that is left out lies just inside its value.
    let ends = |index| match call.get(index) {
        Value::Range(range) => {
            let [(start, has_start), (end, has_end)] = range.ends();
            [(start, i8::from(!has_start)), (end, -i8::from(!has_end))]
        }
        point => [(point, 0); 2],
    };
    let (first, second) = (ends(0), ends(1));
    let at =
        |a: usize, b: usize| Some(order(first[a].0, second[b].0, call.run.zone())?.then(first[a].1.cmp(&second[b].1)));
    Some(holds([[at(START, START)?, at(START, END)?], [at(END, START)?, at(END, END)?]]).into())
}

/// Its ends must be literals, so that no text from the inputs is ever run.
fn range(call: &mut Call) -> Option<Value> {
    // Short, so that parsing it needs little stack.
    let text = call
        .text(0)
        .filter(|text| text.matches(['(', '[', '{', '-', '<', '>', '=']).count() < 16 && text.len() < 200)?;
    call.run.spend(2_000)?;
    let node = Parser::new(text, &mut Names::default()).ok()?.whole_expression().ok()?;
    let Node::Interval(ends) = &node else { return None };
    let [(Node::Constant(start), _), (Node::Constant(end), _)] = &**ends else { return None };
    let is_sound = std::mem::discriminant(start) == std::mem::discriminant(end)
        && call.run.compare(Comparison::LessOrEqual, start, end)?;
    is_sound.then(|| call.run.value(&node))
}
