//! Data objects, which in Flowable declare the variables of their process or subprocess.

use esteira_expr::{excerpt, weigh};
use serde_json::{Number, Value};

use crate::Variables;
use crate::read::{Element, Reader};
use crate::variables::storable;

#[derive(Debug, Default)]
pub(crate) struct DataObjects {
    pub(crate) initial: Variables,
    /// What copying them costs.
    pub(super) weight: usize,
}

impl DataObjects {
    pub(crate) fn read<'x>(&mut self, reader: &mut Reader<'x>, element: Element<'x>) -> Option<()> {
        let text = reader.extensions(element, "value").into_iter().find_map(Element::text);
        let Some(name) = element.attribute("name") else {
            return text.and_then(|_| reader.error(element, "missing_attribute", "o objeto de dados não tem nome"));
        };
        let name = reader.variable_name(element, name)?;
        let kind = element.attribute("itemSubjectRef").and_then(|it| it.split_once(':')).map_or("string", |it| it.1);
        let value = text.map_or(Some(Value::Null), |text| reader.valid(element, parse(kind, &text)))?;
        self.weight += name.len() + weigh(&value, usize::MAX).unwrap_or_default();
        self.initial.insert(name, value);
        Some(())
    }
}

/// Its depth, or a key that serde_json keeps for itself, could make the stored state unreadable.
fn loads_again(value: &Value) -> bool {
    storable(value).is_ok() && !value.to_string().contains("\"$serde_json::")
}

fn parse(kind: &str, text: &str) -> Result<Value, String> {
    let value = match kind {
        "string" | "datetime" => Some(text.into()),
        "boolean" => Some(text.eq_ignore_ascii_case("true").into()),
        "int" | "long" => text.parse::<i64>().ok().map(Value::from),
        "double" => text.parse::<Number>().ok().map(Value::from),
        "json" => serde_json::from_str(text).ok().filter(loads_again),
        _ => None,
    };
    value.ok_or_else(|| format!("'{}' não é um valor do tipo {}", excerpt(text), excerpt(kind)))
}
