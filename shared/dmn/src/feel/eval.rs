//! Walks the tree.

use std::sync::Arc;

use super::ast::{Arithmetic, Comparison, Iteration, Lambda, Node, Quantifier, Step, Test, Tests};
use super::builtins::Builtin;
use super::operators::{and, negate, or};
use super::temporal;
use super::value::{Closure, Members, Name, OVERHEAD, Range, Value};
use crate::run::Run;

type Arguments = Vec<(Option<Name>, Value)>;

impl Run<'_> {
    pub(crate) fn value(&mut self, node: &Node) -> Value {
        self.descend(|run| run.evaluate(node)).unwrap_or_default()
    }

    fn evaluate(&mut self, node: &Node) -> Option<Value> {
        match node {
            Node::Constant(value) => Some(value.clone()),
            Node::Name(name) => self.lookup(name).or_else(|| Builtin::find(name).map(Value::Builtin)),
            Node::List(items) => self.list(items),
            Node::Context(entries, result) => self.scoped(|run| run.context(entries, result.as_deref())),
            Node::Interval(ends) => self.interval(ends),
            Node::Comparison(comparison, operand) => self.bound(*comparison, operand),
            Node::Negation(operand) => negate(&self.value(operand)),
            Node::Chain(first, steps) => self.chain(first, steps),
            Node::If(arms, otherwise) => self.choice(arms, otherwise),
            Node::Loop(quantifier, iterations, body) => self.repeat(*quantifier, iterations, body),
            Node::Function(lambda) => self.closure(lambda, None),
            Node::Typed(wanted, node) => Some(self.value(node)).and_then(|value| self.fit(value, wanted)),
            Node::Table(table) => self.consult(table).map(|answer| answer.value),
            Node::Juel(expression) => self.juel_value(expression),
            Node::Service(index) => self.call_service(*index),
        }
    }

    /// Forgets the locals that `work` adds.
    pub(crate) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.locals.len();
        let result = work(self);
        self.locals.truncate(known);
        result
    }

    fn with(&mut self, name: &Name, value: Value, node: &Node) -> Value {
        self.scoped(|run| {
            run.locals.push((name.clone(), value));
            run.value(node)
        })
    }

    pub(crate) fn local(&mut self, name: &str) -> Option<Value> {
        self.spend(self.locals.len())?;
        self.locals.iter().rfind(|(local, _)| &**local == name).map(|(_, value)| value.clone())
    }

    fn lookup(&mut self, name: &Name) -> Option<Value> {
        self.local(name).or_else(|| self.global(name)).or_else(|| {
            // `a.b` is read as one name wherever it appears, once something in the file is called that.
            let (base, member) = name.rsplit_once('.')?;
            let base = self.descend(|run| run.lookup(&base.into()))?;
            self.member(&base, member)
        })
    }

    fn list(&mut self, items: &[Node]) -> Option<Value> {
        let list = items.iter().map(|item| self.value(item)).collect();
        self.keep(list)
    }

    fn context(&mut self, entries: &[(Name, Node)], result: Option<&Node>) -> Option<Value> {
        let mut members = Members::new();
        for (name, node) in entries {
            let value = match node {
                Node::Function(lambda) => self.closure(lambda, Some(name))?,
                other => self.value(other),
            };
            self.locals.push((name.clone(), value.clone()));
            if members.insert(name.clone(), value).is_some() {
                return None;
            }
        }
        match result {
            Some(result) => Some(self.value(result)),
            None => self.keep(members.into()),
        }
    }

    fn interval(&mut self, ends: &[(Node, bool); 2]) -> Option<Value> {
        let ends = ends.each_ref().map(|(end, is_included)| (self.value(end), *is_included));
        self.keep(Range::Interval(ends).into())
    }

    fn bound(&mut self, comparison: Comparison, operand: &Node) -> Option<Value> {
        let operand = self.value(operand);
        self.keep(Range::Comparison(comparison, operand).into())
    }

    fn choice(&mut self, arms: &[(Node, Node)], otherwise: &Node) -> Option<Value> {
        let taken = arms.iter().find(|(condition, _)| self.value(condition).truth() == Some(true));
        Some(self.value(taken.map_or(otherwise, |(_, result)| result)))
    }

    fn chain(&mut self, first: &Node, steps: &[Step]) -> Option<Value> {
        let mut value = self.value(first);
        // A variable named `date` or `count` does not hide the function.
        if let (Node::Name(name), [Step::Call(_), ..]) = (first, steps)
            && !matches!(value, Value::Function(_) | Value::Builtin(_))
        {
            value = Builtin::find(name).map(Value::Builtin).unwrap_or_default();
        }
        for step in steps {
            self.spend(OVERHEAD)?;
            value = self.step(&value, step).unwrap_or_default();
        }
        Some(value)
    }

    fn step(&mut self, left: &Value, step: &Step) -> Option<Value> {
        match step {
            Step::Arithmetic(operator, right) => self.operate(*operator, left, right),
            Step::Member(name) => self.member(left, name),
            Step::Filter(condition) => self.filter(left.items()?, condition),
            Step::Call(arguments) => self.invoke(left, arguments),
            _ => self.judge(left, step).map(Value::Bool),
        }
    }

    fn operate(&mut self, operator: Arithmetic, left: &Value, right: &Node) -> Option<Value> {
        let right = self.value(right);
        self.arithmetic(operator, left, &right)
    }

    fn judge(&mut self, left: &Value, step: &Step) -> Option<bool> {
        match step {
            Step::Or(_) if left.truth() == Some(true) => Some(true),
            Step::And(_) if left.truth() == Some(false) => Some(false),
            Step::Or(right) => or(left.truth(), self.value(right).truth()),
            Step::And(right) => and(left.truth(), self.value(right).truth()),
            Step::Compare(comparison, right) => self.compare_to(*comparison, left, right),
            Step::Between(low, high) => {
                let is_above = self.compare_to(Comparison::GreaterOrEqual, left, low)?;
                Some(self.compare_to(Comparison::LessOrEqual, left, high)? && is_above)
            }
            Step::In(tests) => self.passes(left, tests),
            Step::InstanceOf(wanted) => Some(!left.is_null() && self.conforms(left, wanted)),
            _ => None,
        }
    }

    fn compare_to(&mut self, comparison: Comparison, left: &Value, right: &Node) -> Option<bool> {
        match right {
            Node::Constant(right) => self.compare(comparison, left, right),
            other => Some(self.value(other)).and_then(|right| self.compare(comparison, left, &right)),
        }
    }

    pub(crate) fn passes(&mut self, value: &Value, tests: &Tests) -> Option<bool> {
        let mut passes = Some(false);
        for test in &tests.options {
            passes = or(passes, self.passes_one(value, test));
            if passes == Some(true) {
                break;
            }
        }
        passes.map(|passes| passes != tests.is_negated)
    }

    /// The forms that fill tables build no value.
    pub(crate) fn passes_one(&mut self, value: &Value, test: &Test) -> Option<bool> {
        let before = |is_included| if is_included { Comparison::LessOrEqual } else { Comparison::Less };
        let after = |is_included| if is_included { Comparison::GreaterOrEqual } else { Comparison::Greater };
        match &test.node {
            node if test.is_condition => self.with(&"?".into(), value.clone(), node).truth(),
            Node::Constant(wanted) => self.compare(Comparison::Equal, value, wanted),
            Node::Comparison(comparison, operand) => self.compare_to(*comparison, value, operand),
            Node::Interval(ends) => {
                let [(start, has_start), (end, has_end)] = &**ends;
                and(self.compare_to(after(*has_start), value, start), self.compare_to(before(*has_end), value, end))
            }
            node => match &self.value(node) {
                wanted @ Value::List(items) => {
                    Some(self.same(value, wanted) || items.iter().any(|it| self.matches(value, it) == Some(true)))
                }
                Value::Bool(verdict) if test.names_input || value.truth().is_none() => Some(*verdict),
                wanted => self.matches(value, wanted),
            },
        }
    }

    fn matches(&mut self, value: &Value, wanted: &Value) -> Option<bool> {
        let Value::Range(range) = wanted else { return self.compare(Comparison::Equal, value, wanted) };
        match &***range {
            Range::Comparison(comparison, operand) => self.compare(*comparison, value, operand),
            interval => self.is_within(value, interval.ends()),
        }
    }

    fn member(&mut self, base: &Value, name: &str) -> Option<Value> {
        match (base, name) {
            (Value::Context(members), _) => members.get(name).cloned(),
            (Value::List(items), _) => {
                let members = items.iter().map(|item| self.member(item, name).unwrap_or_default()).collect();
                self.keep(members)
            }
            (Value::Range(range), "start" | "end") => Some(range.ends()[usize::from(name == "end")].0.clone()),
            (Value::Range(range), "start included") => Some(range.ends()[0].1.into()),
            (Value::Range(range), "end included") => Some(range.ends()[1].1.into()),
            (Value::Text(_), _) => temporal::property(&self.temporal(base)?, name),
            _ => temporal::property(base, name),
        }
    }

    /// The items for which the condition holds, or the item at a position.
    fn filter(&mut self, items: &[Value], condition: &Node) -> Option<Value> {
        let name = Name::from("item");
        let mut kept = Vec::new();
        // An empty list still has to tell a position from a condition.
        for item in if items.is_empty() { std::slice::from_ref(&Value::Null) } else { items } {
            self.spend(OVERHEAD * item.members().map_or(1, Members::len))?;
            let verdict = self.scoped(|run| {
                run.locals.push((name.clone(), item.clone()));
                run.locals.extend(item.members().into_iter().flatten().map(|(key, it)| (key.clone(), it.clone())));
                run.value(condition)
            });
            match verdict {
                Value::Number(_) => return items.get(position(&verdict, items.len())?).cloned(),
                Value::Bool(true) if !items.is_empty() => kept.push(item.clone()),
                _ => {}
            }
        }
        self.keep(kept.into())
    }

    fn repeat(&mut self, quantifier: Quantifier, iterations: &[Iteration], body: &Node) -> Option<Value> {
        let mut results = Vec::new();
        self.iterate(iterations, &mut |run| {
            let result = match run.model.mentions_partial && quantifier == Quantifier::For {
                true => run.keep(results.clone().into()).map(|so_far| run.with(&"partial".into(), so_far, body))?,
                false => run.value(body),
            };
            results.push(result);
            run.spend(size_of::<Value>())
        })?;
        let truths = results.iter().map(Value::truth);
        match quantifier {
            Quantifier::For => self.keep(results.into()),
            Quantifier::Some => truths.fold(Some(false), or).map(Value::Bool),
            Quantifier::Every => truths.fold(Some(true), and).map(Value::Bool),
        }
    }

    /// Calls `visit` with each combination of the iterations' values in scope.
    fn iterate(&mut self, iterations: &[Iteration], visit: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let Some((iteration, inner)) = iterations.split_first() else { return visit(self) };
        let source = self.value(&iteration.source);
        let end = iteration.end.as_ref().map(|end| self.value(end));
        let values: Box<dyn Iterator<Item = Value>> = match end {
            Some(end) => Box::new(count(&source, &end)?),
            None if matches!(source, Value::Range(_)) => return None,
            None => Box::new(source.items()?.iter().cloned()),
        };
        for value in values {
            self.scoped(|run| {
                run.locals.push((iteration.name.clone(), value));
                run.descend(|run| run.iterate(inner, visit))
            })?;
        }
        Some(())
    }

    pub(crate) fn closure(&mut self, lambda: &Arc<Lambda>, own_name: Option<&Name>) -> Option<Value> {
        self.spend(lambda.mentions.len() * size_of::<Value>())?;
        let captured = lambda.mentions.iter().filter_map(|name| Some((name.clone(), self.local(name)?))).collect();
        self.keep(Closure { lambda: lambda.clone(), captured, own_name: own_name.cloned() }.into())
    }

    fn invoke(&mut self, function: &Value, arguments: &[(Option<Name>, Node)]) -> Option<Value> {
        let arguments = arguments.iter().map(|(name, node)| (name.clone(), self.value(node))).collect();
        self.call(function, arguments)
    }

    pub(crate) fn call(&mut self, function: &Value, arguments: Arguments) -> Option<Value> {
        let closure = match function {
            Value::Builtin(builtin) => return self.descend(|run| builtin.call(run, arguments)),
            Value::Function(closure) => closure,
            _ => return None,
        };
        let mut locals = self.bind(closure, arguments)?;
        locals.splice(..0, closure.own_name.iter().map(|name| (name.clone(), function.clone())));
        let outer = std::mem::replace(&mut self.locals, locals);
        let result = self.descend(|run| Some(run.value(&closure.lambda.body)));
        self.locals = outer;
        result
    }

    /// What the function's body sees: what it captured, and then its parameters.
    fn bind(&mut self, closure: &Closure, arguments: Arguments) -> Option<Vec<(Name, Value)>> {
        let parameters = &closure.lambda.parameters;
        self.spend(OVERHEAD * closure.captured.len() + parameters.len() * (OVERHEAD + arguments.len()))?;
        let names: Vec<_> = parameters.iter().map(|(name, _)| &**name).collect();
        let values = arrange(&names, arguments).filter(|values| values.len() == names.len())?;
        let mut locals = closure.captured.clone();
        for ((name, wanted), value) in parameters.iter().zip(values) {
            locals.push((name.clone(), self.fit(value, wanted)?));
        }
        Some(locals)
    }
}

/// The arguments in the order of the parameters. Of named ones, any that is left out is null.
pub(super) fn arrange(parameters: &[&str], arguments: Arguments) -> Option<Vec<Value>> {
    if arguments.iter().all(|(name, _)| name.is_none()) {
        return Some(arguments.into_iter().map(|(_, value)| value).collect());
    }
    let mut values = vec![Value::Null; parameters.len()];
    for (name, value) in arguments {
        values[parameters.iter().position(|parameter| Some(*parameter) == name.as_deref())?] = value;
    }
    Some(values)
}

/// From 0, of a position that counts from 1, or from the end if it is negative.
pub(super) fn position(position: &Value, length: usize) -> Option<usize> {
    let position = position.integer()?;
    let size = usize::try_from(position.unsigned_abs()).ok().filter(|size| (1..=length).contains(size))?;
    Some(if position > 0 { size - 1 } else { length - size })
}

/// The integers or the days from one to the other, upwards or downwards.
fn count(from: &Value, to: &Value) -> Option<impl Iterator<Item = Value> + use<>> {
    let (first_day, first, last) = match (from, to) {
        (Value::Date(from), Value::Date(to)) => (Some(*from), 0, to.duration_since(*from).as_hours() / 24),
        _ => (None, from.integer()?, to.integer()?),
    };
    let next = move |number: &i64| (*number != last).then(|| number + last.cmp(number) as i64);
    Some(std::iter::successors(Some(first), next).map(move |number| match first_day {
        Some(day) => Value::Date(day.saturating_add(jiff::SignedDuration::from_hours(number * 24))),
        None => number.into(),
    }))
}
