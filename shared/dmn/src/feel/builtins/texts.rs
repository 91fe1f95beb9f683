//! Functions on texts. Positions count characters.

use esteira_expr::patterns::Pattern;

use super::{Builtin, Call, builtin};
use crate::feel::eval::position;
use crate::feel::value::Value;

const STRING: &[&[&str]] = &[&["string"]];
const MATCH: &[&[&str]] = &[&["string", "match"]];

pub(super) static ALL: &[Builtin] = &[
    builtin("string", &[&["from"]], |call| {
        Some(call.get(0)).filter(|it| !it.is_null()).map(|it| it.to_string().into())
    }),
    builtin("string length", STRING, |call| Some(call.text(0)?.chars().count().into())),
    builtin("upper case", STRING, |call| Some(call.text(0)?.to_uppercase().into())),
    builtin("lower case", STRING, |call| Some(call.text(0)?.to_lowercase().into())),
    builtin("trim", STRING, |call| Some(call.text(0)?.trim().into())),
    builtin("contains", MATCH, |call| Some(call.text(0)?.contains(call.text(1)?).into())),
    builtin("starts with", MATCH, |call| Some(call.text(0)?.starts_with(call.text(1)?).into())),
    builtin("ends with", MATCH, |call| Some(call.text(0)?.ends_with(call.text(1)?).into())),
    builtin("substring before", MATCH, |call| {
        Some(call.text(0)?.split_once(call.text(1)?).unwrap_or_default().0.into())
    }),
    builtin("substring after", MATCH, |call| {
        Some(call.text(0)?.split_once(call.text(1)?).unwrap_or_default().1.into())
    }),
    builtin("substring", &[&["string", "start position"], &["string", "start position", "length"]], substring),
    builtin("string join", &[&["list"], &["list", "delimiter"]], join),
    builtin("matches", &[&["input", "pattern"], &["input", "pattern", "flags"]], matches),
    builtin("replace", &[&["input", "pattern", "replacement"], &["input", "pattern", "replacement", "flags"]], replace),
    builtin("split", &[&["string", "delimiter"]], split),
];

fn substring(call: &mut Call) -> Option<Value> {
    let text = call.text(0)?;
    let start = position(call.get(1), text.chars().count())?;
    let length = call.or(2, usize::MAX, |it| it.integer()?.try_into().ok())?;
    Some(String::from_iter(text.chars().skip(start).take(length)).into())
}

fn join(call: &mut Call) -> Option<Value> {
    let parts: Vec<_> = call.list(0)?.iter().filter(|it| !it.is_null()).map(Value::text).collect::<Option<_>>()?;
    let delimiter = call.or(1, "", Value::text)?;
    call.run.spend(parts.len().saturating_mul(delimiter.len()))?;
    Some(parts.join(delimiter).into())
}

/// The second argument, compiled to search the first. `flags` is where those are.
fn pattern(call: &mut Call, flags: usize) -> Option<Pattern> {
    let flags = call.or(flags, "", Value::text).filter(|flags| flags.chars().all(|flag| "smix".contains(flag)))?;
    let source = if flags.is_empty() { call.text(1)?.to_owned() } else { format!("(?{flags}){}", call.text(1)?) };
    let pattern = Pattern::compile(&source, call.text(0)?, call.run.budget);
    call.run.check(pattern)
}

fn matches(call: &mut Call) -> Option<Value> {
    Some(pattern(call, 2)?.occurs_in(call.text(0)?).into())
}

fn replace(call: &mut Call) -> Option<Value> {
    let (text, replacement) = (call.text(0)?, call.text(2)?);
    let replaced = pattern(call, 3)?.replace(text, replacement, usize::MAX, call.run.budget);
    call.run.check(replaced).map(Value::from)
}

fn split(call: &mut Call) -> Option<Value> {
    let parts = pattern(call, 2)?.split(call.text(0)?, call.run.budget);
    Some(call.run.check(parts)?.into_iter().map(Value::from).collect())
}
