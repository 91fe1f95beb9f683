//! Regular expressions. Matching never backtracks, and its worst case is paid for first.

use regex_lite::{Captures, Regex, RegexBuilder};
use serde_json::Value;

use crate::coerce::to_text;
use crate::error::{Error, excerpt};
use crate::limits::{Budget, VALUE_OVERHEAD, check_size};

/// Bytes of compiled pattern. The first that fits stands for its size, which the library does not tell.
const SIZES: [usize; 3] = [2 << 10, 16 << 10, 128 << 10];

pub struct Pattern {
    regex: Regex,
    cost_per_byte: usize,
}

impl Pattern {
    /// Pays for one search of `text`.
    pub fn compile(source: &str, text: &str, budget: &mut Budget) -> Result<Self, Error> {
        let compile = |size| Some((RegexBuilder::new(source).size_limit(size).build().ok()?, size));
        let (regex, size) = SIZES.into_iter().find_map(compile).ok_or_else(|| {
            let source = excerpt(source);
            Error::failed(format!("a expressão regular '{source}' é inválida, grande demais ou não é suportada"))
        })?;
        let cost_per_byte = size / 256 * regex.captures_len();
        budget.spend(text.len().saturating_mul(cost_per_byte).saturating_add(size))?;
        Ok(Self { regex, cost_per_byte })
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    /// Replaces the first `most` matches.
    pub fn replace(&self, text: &str, replacement: &str, most: usize, budget: &mut Budget) -> Result<String, Error> {
        let (mut result, mut expanded) = (String::new(), 0);
        let rest = self.scan(text, most, budget, |before, captures| {
            result += before;
            expanded += replacement.len();
            check_size(expanded)?;
            expand(replacement, captures, &mut result)
        })?;
        Ok(result + rest)
    }

    pub fn split<'t>(&self, text: &'t str, budget: &mut Budget) -> Result<Vec<&'t str>, Error> {
        let mut parts = Vec::new();
        let rest = self.scan(text, usize::MAX, budget, |before, captures| {
            // An empty match at the start splits nothing off.
            parts.extend(captures.get(0).filter(|it| it.end() > 0).map(|_| before));
            Ok(())
        })?;
        parts.push(rest);
        Ok(parts)
    }

    /// Gives `visit` each match and the text since the one before it, and returns the text after the last.
    fn scan<'t>(
        &self,
        text: &'t str,
        most: usize,
        budget: &mut Budget,
        mut visit: impl FnMut(&'t str, &Captures<'t>) -> Result<(), Error>,
    ) -> Result<&'t str, Error> {
        let mut end = 0;
        for captures in self.regex.captures_iter(text).take(most) {
            let Some(whole) = captures.get(0) else { continue };
            // Each search may read on to the end of the text, although few do.
            budget.spend((text.len() - end) * self.cost_per_byte / 128)?;
            visit(&text[end..whole.start()], &captures)?;
            end = whole.end();
        }
        Ok(&text[end..])
    }
}

pub(crate) fn matches(text: &str, pattern: &Value, budget: &mut Budget) -> Result<Value, Error> {
    Ok(Pattern::compile(&format!(r"\A(?:{})\z", to_text(pattern)), text, budget)?.occurs_in(text).into())
}

/// Java's replacement text: `$1` is a group, and a backslash quotes what follows.
fn expand(replacement: &str, captures: &Captures, result: &mut String) -> Result<(), Error> {
    let mut chars = replacement.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => result.extend(chars.next()),
            '$' => {
                let group = chars.next().and_then(|digit| digit.to_digit(10)).map(|group| group as usize);
                let group = group.filter(|group| *group < captures.len());
                let group = group.ok_or_else(|| Error::failed(r"'$' deve indicar um grupo; o cifrão é \\$"))?;
                *result += captures.get(group).map_or("", |it| it.as_str());
            }
            _ => result.push(c),
        }
        check_size(result.len())?;
    }
    Ok(())
}

pub(crate) fn split(text: &str, pattern: &Value, budget: &mut Budget) -> Result<Value, Error> {
    let pattern = to_text(pattern);
    let mut parts = match fixed_text(&pattern) {
        Some(separator) => {
            check_size(text.matches(&separator).count() * VALUE_OVERHEAD)?;
            text.split(&separator).skip(usize::from(separator.is_empty())).collect()
        }
        None => Pattern::compile(&pattern, text, budget)?.split(text, budget)?,
    };
    // Java drops the empty parts at the end.
    while !text.is_empty() && parts.pop_if(|part| part.is_empty()).is_some() {}
    Ok(parts.into())
}

/// The one text that a pattern stands for, if it does: looking for that costs far less.
fn fixed_text(pattern: &str) -> Option<String> {
    let mut chars = pattern.chars();
    let mut fixed = String::new();
    while let Some(c) = chars.next() {
        fixed.push(match c {
            '\\' => chars.next().filter(char::is_ascii_punctuation)?,
            _ => Some(c).filter(|c| !".$|()[{^?*+".contains(*c))?,
        });
    }
    Some(fixed)
}
