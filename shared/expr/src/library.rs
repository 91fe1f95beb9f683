//! Flowable's `date:` and `collection:` functions.

use std::borrow::Cow;

use jiff::Span;
use serde_json::Value;

use crate::coerce::to_text;
use crate::dates::{self, Moment, Unit};
use crate::error::Error;
use crate::limits::{VALUE_OVERHEAD, check_size, weigh};
use crate::methods::Call;
use crate::operators::equal;

#[derive(Debug)]
pub(crate) struct Library {
    names: &'static [&'static str],
    arguments: usize,
    pub(crate) body: fn(&mut Call) -> Result<Value, Error>,
}

const fn function(
    names: &'static [&'static str],
    arguments: usize,
    body: fn(&mut Call) -> Result<Value, Error>,
) -> Library {
    Library { names, arguments, body }
}

static FUNCTIONS: &[Library] = &[
    // Flowable's "now" is the start of today.
    function(&["date:now"], 0, |call| Ok(call.local_time().date().to_string().into())),
    function(&["date:timestamp"], 0, |call| Ok(dates::instant_text(&call.local_time()).into())),
    function(&["date:toDate"], 1, |call| Moment::of(call.argument(0)).map(|_| call.argument(0).clone())),
    function(&["date:format"], 1, |call| Ok(to_text(call.argument(0)).into())),
    function(&["date:addDate"], 4, |call| shift(call, 1)),
    function(&["date:subtractDate"], 4, |call| shift(call, -1)),
    function(&["collection:allOf", "collection:contains"], 2, |call| Ok((!found(call)?.contains(&false)).into())),
    function(&["collection:anyOf", "collection:containsAny"], 2, |call| Ok(found(call)?.contains(&true).into())),
    function(&["collection:noneOf", "collection:notContains"], 2, |call| Ok((!found(call)?.contains(&true)).into())),
    function(&["collection:notAllOf", "collection:notContainsAny"], 2, |call| Ok(found(call)?.contains(&false).into())),
];

impl Library {
    pub(crate) fn find(name: &str, arguments: usize) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.arguments == arguments && function.names.contains(&name))
    }
}

fn shift(call: &mut Call, sign: i64) -> Result<Value, Error> {
    let units: [Unit; 3] = [Span::try_years, Span::try_months, Span::try_days];
    units.into_iter().zip(1..).try_fold(call.argument(0).clone(), |date, (unit, position)| {
        dates::shift(&date, sign, call.argument(position), unit, call.zone())
    })
}

/// For each item of the second argument, whether the first has it.
fn found(call: &mut Call) -> Result<Vec<bool>, Error> {
    let (within, wanted) = (items(call.argument(0))?, items(call.argument(1))?);
    let size = weigh(call.argument(0), usize::MAX)?.saturating_mul(wanted.len());
    call.budget.spend(size.saturating_add(weigh(call.argument(1), usize::MAX)?.saturating_mul(within.len())))?;
    // JUEL would take any text for false.
    let matches = |a: &Value, b: &Value| match a.is_boolean() || b.is_boolean() {
        true => to_text(a) == to_text(b),
        false => equal(a, b, call.zone()).unwrap_or(false),
    };
    Ok(wanted.iter().map(|wanted| within.iter().any(|item| matches(item, wanted))).collect())
}

/// A list, a text such as `"a", "b"` or `10, 20`, or one value.
fn items(value: &Value) -> Result<Cow<'_, [Value]>, Error> {
    match value {
        Value::Null => Err(Error::failed("a coleção e o valor procurado não podem ser null")),
        Value::Array(items) => Ok(items.into()),
        Value::String(text) if text.contains(',') || text.starts_with('"') => {
            check_size(text.matches(',').count() * VALUE_OVERHEAD)?;
            Ok(listed(text).map(Value::from).collect())
        }
        one => Ok(std::slice::from_ref(one).into()),
    }
}

/// The items of a text such as `"a", "b"` or `10, 20`, without their quotes.
pub fn listed(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let parts = text.split(move |c| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    });
    parts.map(|part| part.trim().trim_matches('"'))
}
