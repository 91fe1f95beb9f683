//! Flowable's `var:` functions, which take a variable by name and treat one that does not exist as null.

use std::borrow::Cow;
use std::cmp::Ordering;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::tz::TimeZone;
use serde_json::Value;

use crate::coerce::to_text;
use crate::error::Error;
use crate::limits::{Budget, weigh};
use crate::operators::{equal, is_empty, order, same};

#[derive(Debug)]
pub(crate) struct Function {
    /// A name that is also an operator is listed as its symbol.
    names: &'static [&'static str],
    body: Body,
}

#[derive(Debug)]
enum Body {
    Get,
    GetOrDefault,
    Test(fn(&Value) -> bool),
    /// False for null, whichever the answer wanted.
    Equal(bool),
    Compare(fn(Ordering) -> bool),
    Contains {
        all: bool,
    },
    Base64,
}

const fn function(names: &'static [&'static str], body: Body) -> Function {
    Function { names, body }
}

static FUNCTIONS: &[Function] = &[
    function(&["get"], Body::Get),
    function(&["getOrDefault"], Body::GetOrDefault),
    function(&["exists", "exist"], Body::Test(|it| !it.is_null())),
    function(&["isEmpty", "empty"], Body::Test(is_empty)),
    function(&["isNotEmpty", "notEmpty"], Body::Test(|it| !is_empty(it))),
    function(&["equals", "=="], Body::Equal(true)),
    function(&["notEquals", "!="], Body::Equal(false)),
    function(&["lowerThan", "lessThan", "<"], Body::Compare(Ordering::is_lt)),
    function(&["lowerThanOrEquals", "lessThanOrEquals", "lte"], Body::Compare(Ordering::is_le)),
    function(&["greaterThan", ">"], Body::Compare(Ordering::is_gt)),
    function(&["greaterThanOrEquals", "gte"], Body::Compare(Ordering::is_ge)),
    function(&["contains"], Body::Contains { all: true }),
    function(&["containsAny"], Body::Contains { all: false }),
    function(&["base64"], Body::Base64),
];

impl Function {
    /// `arguments` does not count the variable.
    pub(crate) fn find(name: &str, arguments: usize) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.names.contains(&name)).filter(|function| match function.body {
            Body::Get | Body::Test(_) | Body::Base64 => arguments == 0,
            Body::GetOrDefault | Body::Equal(_) | Body::Compare(_) => arguments == 1,
            Body::Contains { .. } => arguments > 0,
        })
    }

    pub(crate) fn call<'a>(
        &self,
        variable: Cow<'a, Value>,
        mut arguments: Vec<Cow<'a, Value>>,
        zone: &TimeZone,
        budget: &mut Budget,
    ) -> Result<Cow<'a, Value>, Error> {
        if !matches!(self.body, Body::Get | Body::GetOrDefault | Body::Test(_)) {
            budget.spend(weigh(&variable, usize::MAX)?.saturating_mul(arguments.len().max(1)))?;
        }
        let other = arguments.first().map_or(&Value::Null, AsRef::as_ref);
        let truth = match self.body {
            Body::GetOrDefault if variable.is_null() => return Ok(arguments.pop().unwrap_or_default()),
            Body::Base64 if !variable.is_null() => {
                let encoded = STANDARD.encode(to_text(&variable).as_bytes()).into();
                return budget.produce(&encoded).map(|()| Cow::Owned(encoded));
            }
            Body::Get | Body::GetOrDefault | Body::Base64 => return Ok(variable),
            Body::Test(test) => test(&variable),
            _ if variable.is_null() => false,
            // Values that cannot be converted to each other are simply different.
            Body::Equal(wanted) => equal(&variable, other, zone).unwrap_or(false) == wanted,
            Body::Compare(accepts) => order(&variable, other, zone)?.is_some_and(accepts),
            Body::Contains { all: true } => arguments.iter().all(|wanted| contains(&variable, wanted)),
            Body::Contains { all: false } => arguments.iter().any(|wanted| contains(&variable, wanted)),
        };
        Ok(Cow::Owned(truth.into()))
    }
}

fn contains(within: &Value, wanted: &Value) -> bool {
    match within {
        Value::Array(items) => items.iter().any(|item| same(item, wanted)),
        Value::String(text) => !wanted.is_null() && text.contains(&*to_text(wanted)),
        _ => false,
    }
}
