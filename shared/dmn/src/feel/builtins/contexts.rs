//! Functions on contexts.

use super::{Builtin, Call, builtin};
use crate::feel::value::{Members, Value};

pub(super) static ALL: &[Builtin] = &[
    builtin("get value", &[&["m", "key"]], |call| call.get(0).members()?.get(call.text(1)?).cloned()),
    builtin("get entries", &[&["m"]], entries),
    builtin("context", &[&["entries"]], from_entries),
    builtin("context put", &[&["context", "key", "value"], &["context", "keys", "value"]], |call| {
        // Each key but the last must lead to a context, so this recurses no deeper than values nest.
        put(call.get(0), call.list(1)?, call.get(2))
    }),
    builtin("context merge", &[&["contexts"]], merge),
];

fn entries(call: &mut Call) -> Option<Value> {
    let entry = |(key, value)| Members::from([("key".into(), Value::Text(key)), ("value".into(), value)]).into();
    Some(call.get(0).members()?.clone().into_iter().map(entry).collect())
}

fn from_entries(call: &mut Call) -> Option<Value> {
    let entry =
        |entry: &Value| Some((entry.members()?.get("key")?.text()?.into(), entry.members()?.get("value")?.clone()));
    let entries = call.list(0)?;
    let members: Members = entries.iter().map(entry).collect::<Option<_>>()?;
    (members.len() == entries.len()).then(|| members.into())
}

fn put(context: &Value, keys: &[Value], value: &Value) -> Option<Value> {
    let (mut members, (key, inner)) = (context.members()?.clone(), keys.split_first()?);
    let value = if inner.is_empty() { value.clone() } else { put(members.get(key.text()?)?, inner, value)? };
    members.insert(key.text()?.into(), value);
    Some(members.into())
}

fn merge(call: &mut Call) -> Option<Value> {
    let contexts = call.list(0)?.iter().map(|it| it.members().cloned()).collect::<Option<Vec<_>>>()?;
    Some(Members::from_iter(contexts.into_iter().flatten()).into())
}
