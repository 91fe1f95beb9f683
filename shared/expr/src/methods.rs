//! The allow-list of methods: those of Java's strings, lists, maps and numbers, and of Jackson's nodes,
//! that models commonly call. None changes its receiver. Positions in a text count characters.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::coerce::{describe, to_bool, to_decimal, to_index, to_text};
use crate::error::{Error, excerpt};
use crate::limits::{Budget, VALUE_OVERHEAD, check_size, weigh};
use crate::number;
use crate::operators::{is_empty, member, order, same};

type Outcome = Result<Value, Error>;

#[derive(Debug)]
pub(crate) struct Method {
    name: &'static str,
    body: Body,
}

/// A method's code, by how many arguments it takes.
#[derive(Debug)]
enum Body {
    Zero(fn(&Value) -> Outcome),
    One(fn(&Value, &Value) -> Outcome),
    Two(fn(&Value, &Value, &Value) -> Outcome),
}

use Body::{One, Two, Zero};

const fn method(name: &'static str, body: Body) -> Method {
    Method { name, body }
}

static METHODS: &[Method] = &[
    // Any value.
    method("equals", One(|it, other| Ok(same(it, other).into()))),
    method("compareTo", One(|it, other| Ok(order(it, other)?.map(|ordering| ordering as i8).into()))),
    method("toString", Zero(as_text)),
    method("asText", Zero(as_text)),
    method("asBoolean", Zero(|it| Ok(to_bool(it)?.into()))),
    // Numbers.
    method("intValue", Zero(as_integer)),
    method("longValue", Zero(as_integer)),
    method("asInt", Zero(as_integer)),
    method("asLong", Zero(as_integer)),
    method("doubleValue", Zero(as_number)),
    method("asDouble", Zero(as_number)),
    // Texts and lists.
    method("isEmpty", Zero(|it| Ok(is_empty(it).into()))),
    method("contains", One(|it, wanted| Ok(index_of(it, wanted)?.is_some().into()))),
    method("indexOf", One(|it, wanted| Ok(position(index_of(it, wanted)?)))),
    // Texts.
    method("length", Zero(|it| Ok(text(it)?.chars().count().into()))),
    method("isBlank", Zero(|it| Ok(text(it)?.trim().is_empty().into()))),
    method("trim", Zero(|it| Ok(text(it)?.trim().into()))),
    method("toUpperCase", Zero(|it| Ok(text(it)?.to_uppercase().into()))),
    method("toLowerCase", Zero(|it| Ok(text(it)?.to_lowercase().into()))),
    method("startsWith", One(|it, prefix| Ok(text(it)?.starts_with(&*to_text(prefix)).into()))),
    method("endsWith", One(|it, suffix| Ok(text(it)?.ends_with(&*to_text(suffix)).into()))),
    method("equalsIgnoreCase", One(|it, other| Ok((text(it)?.to_lowercase() == to_text(other).to_lowercase()).into()))),
    method("lastIndexOf", One(last_index_of)),
    method("concat", One(|it, suffix| Ok([text(it)?, &to_text(suffix)].concat().into()))),
    method("charAt", One(char_at)),
    method("substring", One(|it, from| substring(it, from, &text(it)?.chars().count().into()))),
    method("substring", Two(substring)),
    method("replace", Two(replace)),
    method("split", One(split)),
    // Lists and maps.
    method("size", Zero(|it| Ok(size(it).ok_or_else(|| wrong_receiver(it))?.into()))),
    method("get", One(get)),
    method("path", One(|it, key| member(it, key).cloned())),
    // Maps.
    method("containsKey", One(contains_key)),
    method("has", One(contains_key)),
    method("containsValue", One(|it, wanted| Ok(map(it)?.values().any(|item| same(item, wanted)).into()))),
    method("getOrDefault", Two(|it, key, default| Ok(map(it)?.get(&*to_text(key)).unwrap_or(default).clone()))),
    method("keySet", Zero(|it| Ok(map(it)?.keys().cloned().collect()))),
    method("values", Zero(|it| Ok(map(it)?.values().cloned().collect()))),
];

impl Method {
    pub(crate) fn find(name: &str, arguments: usize) -> Result<&'static Self, Error> {
        let fits = |method: &&Self| matches!((&method.body, arguments), (Zero(_), 0) | (One(_), 1) | (Two(_), 2));
        METHODS.iter().filter(fits).find(|method| method.name == name).ok_or_else(|| {
            Error::unsupported(format!("o método '{}' com {arguments} argumento(s) não é suportado", excerpt(name)))
        })
    }

    /// Pays for what the call goes through. A lookup is free, so a loop over a long list stays cheap.
    fn pay(&self, receiver: &Value, argument: &Value, budget: &mut Budget) -> Result<(), Error> {
        if matches!(self.name, "size" | "isEmpty" | "get" | "path" | "containsKey" | "has" | "getOrDefault") {
            return Ok(());
        }
        budget.read(receiver)?;
        // A search compares its argument with every item.
        budget.spend(size(receiver).unwrap_or(0).saturating_mul(weigh(argument, usize::MAX)?))
    }

    pub(crate) fn call(&self, receiver: &Value, arguments: &[Cow<Value>], budget: &mut Budget) -> Outcome {
        let argument = |index: usize| arguments.get(index).map_or(&Value::Null, AsRef::as_ref);
        self.pay(receiver, argument(0), budget)?;
        let outcome = match self.body {
            Zero(body) => body(receiver),
            One(body) => body(receiver, argument(0)),
            Two(body) => body(receiver, argument(0), argument(1)),
        };
        outcome.map_err(|error| Error::new(error.code, format!("em {}(), {error}", self.name)))
    }
}

fn text(value: &Value) -> Result<&str, Error> {
    value.as_str().ok_or_else(|| wrong_receiver(value))
}

fn map(value: &Value) -> Result<&Map<String, Value>, Error> {
    value.as_object().ok_or_else(|| wrong_receiver(value))
}

fn size(value: &Value) -> Option<usize> {
    value.as_array().map(Vec::len).or(value.as_object().map(Map::len))
}

fn wrong_receiver(value: &Value) -> Error {
    Error::failed(format!("{} não tem esse método", describe(value)))
}

fn out_of_bounds() -> Error {
    Error::failed("a posição está fora dos limites")
}

fn as_text(value: &Value) -> Outcome {
    Ok(to_text(value).into())
}

fn as_integer(value: &Value) -> Outcome {
    number::to_value(to_decimal(value)?.trunc())
}

fn as_number(value: &Value) -> Outcome {
    number::to_value(to_decimal(value)?)
}

fn position(index: Option<usize>) -> Value {
    index.map_or((-1).into(), Value::from)
}

fn index_of(within: &Value, wanted: &Value) -> Result<Option<usize>, Error> {
    if let Value::Array(items) = within {
        return Ok(items.iter().position(|item| same(item, wanted)));
    }
    Ok(text(within)?.split_once(&*to_text(wanted)).map(|(before, _)| before.chars().count()))
}

fn last_index_of(within: &Value, wanted: &Value) -> Outcome {
    Ok(position(text(within)?.rsplit_once(&*to_text(wanted)).map(|(before, _)| before.chars().count())))
}

fn char_at(receiver: &Value, index: &Value) -> Outcome {
    let index = to_index(index)?.ok_or_else(out_of_bounds)?;
    Ok(text(receiver)?.chars().nth(index).ok_or_else(out_of_bounds)?.to_string().into())
}

fn substring(receiver: &Value, from: &Value, to: &Value) -> Outcome {
    let text = text(receiver)?;
    match (to_index(from)?, to_index(to)?) {
        (Some(from), Some(to)) if from <= to && to <= text.chars().count() => {
            Ok(text.chars().take(to).skip(from).collect::<String>().into())
        }
        _ => Err(out_of_bounds()),
    }
}

fn replace(receiver: &Value, old: &Value, new: &Value) -> Outcome {
    let (text, old, new) = (text(receiver)?, to_text(old), to_text(new));
    // Checked first: the result can be as long as the product of the inputs.
    check_size(text.matches(&*old).count().saturating_mul(new.len()))?;
    Ok(text.replace(&*old, &new).into())
}

fn split(receiver: &Value, pattern: &Value) -> Outcome {
    let (text, separator) = (text(receiver)?, literal_pattern(&to_text(pattern))?);
    check_size(text.matches(&separator).count() * VALUE_OVERHEAD)?;
    let mut parts: Vec<_> = text.split(&separator).skip(usize::from(separator.is_empty())).collect();
    // Java drops the empty parts at the end.
    while !text.is_empty() && parts.pop_if(|part| part.is_empty()).is_some() {}
    Ok(parts.into())
}

/// Java takes a regular expression. Only one that stands for a fixed text means the same here.
fn literal_pattern(pattern: &str) -> Result<String, Error> {
    let mut chars = pattern.chars();
    let mut literal = String::new();
    while let Some(c) = chars.next() {
        let plain = match c {
            '\\' => chars.next().filter(char::is_ascii_punctuation),
            _ => Some(c).filter(|c| !".$|()[{^?*+".contains(*c)),
        };
        literal.push(plain.ok_or_else(|| Error::failed("o separador não pode ser uma expressão regular"))?);
    }
    Ok(literal)
}

fn get(receiver: &Value, key: &Value) -> Outcome {
    match receiver {
        Value::Array(items) => to_index(key)?.and_then(|index| items.get(index)).cloned().ok_or_else(out_of_bounds),
        _ => member(receiver, key).cloned(),
    }
}

fn contains_key(receiver: &Value, key: &Value) -> Outcome {
    Ok(map(receiver)?.contains_key(&*to_text(key)).into())
}
