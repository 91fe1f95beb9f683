//! FEEL's built-in functions.

mod contexts;
mod dates;
mod lists;
mod numbers;
mod ranges;
mod texts;

use std::collections::HashMap;
use std::sync::LazyLock;

use rust_decimal::Decimal;

use super::eval::arrange;
use super::value::{Name, Value};
use crate::run::Run;

#[derive(Debug)]
pub(crate) struct Builtin {
    name: &'static str,
    /// The parameters of each form that it has. One named `*` stands for any number of arguments, taken as a list.
    forms: &'static [&'static [&'static str]],
    body: fn(&mut Call) -> Option<Value>,
}

const fn builtin(
    name: &'static str,
    forms: &'static [&'static [&'static str]],
    body: fn(&mut Call) -> Option<Value>,
) -> Builtin {
    Builtin { name, forms, body }
}

/// `sum([1, 2])` or `sum(1, 2)`
const LIST_OR_ITEMS: &[&[&str]] = &[&["list"], &["*"]];

struct Call<'c, 'a> {
    run: &'c mut Run<'a>,
    form: &'static [&'static str],
    arguments: &'c [Value],
}

impl<'c> Call<'c, '_> {
    fn get(&self, index: usize) -> &'c Value {
        self.arguments.get(index).unwrap_or(&Value::Null)
    }

    fn text(&self, index: usize) -> Option<&'c str> {
        self.get(index).single().text()
    }

    fn number(&mut self, index: usize) -> Option<Decimal> {
        self.run.decimal(self.get(index).single())
    }

    fn list(&self, index: usize) -> Option<&'c [Value]> {
        self.get(index).items()
    }

    /// An optional argument, read by `read` unless it is absent or null.
    fn or<T>(&self, index: usize, default: T, read: impl FnOnce(&'c Value) -> Option<T>) -> Option<T> {
        if self.get(index).is_null() { Some(default) } else { read(self.get(index)) }
    }
}

impl Builtin {
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        static BY_NAME: LazyLock<HashMap<&str, &Builtin>> = LazyLock::new(|| {
            let groups = [contexts::ALL, dates::ALL, lists::ALL, numbers::ALL, ranges::ALL, texts::ALL];
            groups.into_iter().flatten().map(|builtin| (builtin.name, builtin)).collect()
        });
        BY_NAME.get(name).copied()
    }

    pub(crate) fn call(&self, run: &mut Run, arguments: Vec<(Option<Name>, Value)>) -> Option<Value> {
        // Counting a long list in a loop over it is common, and goes through nothing.
        if self.name != "count" {
            run.spend(arguments.iter().map(|(_, value)| value.weight()).sum())?;
        }
        let fits = |form: &&&[&str]| {
            let has = |name: &Name| form.contains(&&**name);
            (form.len() == arguments.len() || **form == ["*"] && !arguments.is_empty())
                && arguments.iter().all(|(name, _)| name.as_ref().is_none_or(has))
        };
        let form = *self.forms.iter().find(fits)?;
        let arguments = arrange(form, arguments)?;
        let arguments = if form == ["*"] { vec![arguments.into()] } else { arguments };
        let result = (self.body)(&mut Call { run, form, arguments: &arguments })?;
        run.keep(result)
    }
}
