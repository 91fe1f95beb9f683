//! Walks the tree. Values are borrowed where possible, so reading one field of a large variable copies nothing.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::ast::{Binary, Mutation, Node, Segment, Unary};
use crate::coerce::{to_bool, to_text};
use crate::environment::{Environment, Fact, Reach, TaskChange};
use crate::error::{Error, excerpt};
use crate::functions::Function;
use crate::limits::{Budget, VALUE_OVERHEAD, check_name, check_size};
use crate::members::Verb;
use crate::methods::Call;
use crate::{mutators, operators};

type Outcome<'a> = Result<Cow<'a, Value>, Error>;

/// An expression that writes variables cannot also hold on to them, so it reads copies.
pub(crate) enum Access<'a> {
    Shared(&'a dyn Environment),
    Exclusive(&'a mut dyn Environment),
}

impl Access<'_> {
    fn environment(&self) -> &dyn Environment {
        match self {
            Self::Shared(environment) => *environment,
            Self::Exclusive(environment) => *environment,
        }
    }
}

pub(crate) struct Evaluator<'a> {
    pub(crate) access: Access<'a>,
    pub(crate) budget: &'a mut Budget,
}

impl<'a> Evaluator<'a> {
    /// A value that outlives the evaluation, checked against the limits.
    pub(crate) fn owned(&mut self, node: &'a Node) -> Result<Value, Error> {
        let value = self.value(node)?;
        self.budget.produce(&value)?;
        Ok(value.into_owned())
    }

    /// A value that is about to be gone through.
    fn operand(&mut self, node: &'a Node) -> Outcome<'a> {
        let value = self.value(node)?;
        self.budget.read(&value)?;
        Ok(value)
    }

    fn value(&mut self, node: &'a Node) -> Outcome<'a> {
        self.budget.spend(VALUE_OVERHEAD)?;
        match node {
            Node::Constant(value) => Ok(Cow::Borrowed(value)),
            Node::Variable(name) => self.variable(name, Reach::Nearest)?.ok_or_else(|| unknown_variable(name)),
            Node::Fact(fact) => self.fact(*fact),
            Node::Text(parts) => self.text(parts).map(Cow::Owned),
            Node::List(items) => self.list(items).map(Cow::Owned),
            Node::Map(members) => self.map(members).map(Cow::Owned),
            Node::Unary(operator, operand) => self.unary(*operator, operand),
            Node::Chain(first, rest) => self.chain(first, rest),
            Node::Choice(arms, otherwise) => self.choice(arms, otherwise),
            Node::Path(base, segments) => self.path(base, segments),
            Node::Execution(verb, reach, arguments) => self.execution(*verb, *reach, arguments),
            Node::Library(function, arguments) => self.call(arguments, function.body),
            Node::Host(name, arguments) => self.call(arguments, |call| {
                let arguments: Vec<_> = call.arguments.iter().map(|it| it.as_ref().clone()).collect();
                call.environment.call(name, &arguments).map_err(Error::failed)
            }),
            Node::Mutation(mutation) => self.mutate(mutation).map(Cow::Owned),
            Node::TaskChange(change, arguments) => self.change_task(*change, arguments),
            Node::Reading(part) => self.reading(part),
            Node::Function(function, name, arguments) => self.function(function, name, arguments),
        }
    }

    fn fact(&mut self, fact: Fact) -> Outcome<'a> {
        let value = self.access.environment().fact(fact);
        self.budget.read(&value).map(|()| Cow::Owned(value))
    }

    fn reading(&mut self, part: &Node) -> Outcome<'a> {
        let mut reader = Evaluator { access: Access::Shared(self.access.environment()), budget: self.budget };
        Ok(Cow::Owned(reader.operand(part)?.into_owned()))
    }

    fn change_task(&mut self, change: TaskChange, arguments: &'a [Node]) -> Outcome<'a> {
        let value = self.operands(arguments)?.pop().unwrap_or_default();
        if let Access::Exclusive(environment) = &mut self.access {
            change.apply(*environment, &value, self.budget)?;
        }
        Ok(Cow::default())
    }

    fn unary(&mut self, operator: Unary, operand: &'a Node) -> Outcome<'a> {
        let operand = self.value(operand)?;
        self.budget.spend(scalar_length(&operand))?;
        operators::unary(operator, &operand).map(Cow::Owned)
    }

    fn function(&mut self, function: &Function, name: &'a Node, arguments: &'a [Node]) -> Outcome<'a> {
        let name = self.name(name)?;
        let variable = self.variable(&name, Reach::Nearest)?.unwrap_or_default();
        let arguments = self.operands(arguments)?;
        function.call(variable, arguments, self.access.environment().zone(), self.budget)
    }

    fn operands(&mut self, nodes: &'a [Node]) -> Result<Vec<Cow<'a, Value>>, Error> {
        nodes.iter().map(|node| self.operand(node)).collect()
    }

    fn call(&mut self, arguments: &'a [Node], body: impl FnOnce(&mut Call) -> Result<Value, Error>) -> Outcome<'a> {
        let arguments = self.operands(arguments)?;
        let environment = self.access.environment();
        let result = body(&mut Call { arguments: &arguments, environment, budget: self.budget })?;
        self.budget.produce(&result)?;
        Ok(Cow::Owned(result))
    }

    fn variable(&mut self, name: &str, reach: Reach) -> Result<Option<Cow<'a, Value>>, Error> {
        match &self.access {
            Access::Shared(environment) => Ok(environment.variable(name, reach).map(Cow::Borrowed)),
            Access::Exclusive(environment) => {
                let Some(value) = environment.variable(name, reach) else { return Ok(None) };
                self.budget.read(value)?;
                Ok(Some(Cow::Owned(value.clone())))
            }
        }
    }

    fn text(&mut self, parts: &'a [Node]) -> Result<Value, Error> {
        let mut text = String::new();
        for part in parts {
            text += &to_text(&*self.operand(part)?);
            check_size(text.len())?;
        }
        Ok(text.into())
    }

    fn list(&mut self, items: &'a [Node]) -> Result<Value, Error> {
        items.iter().map(|item| self.owned(item)).collect()
    }

    fn map(&mut self, members: &'a [(Node, Node)]) -> Result<Value, Error> {
        let mut map = Map::new();
        for (key, value) in members {
            map.insert(self.name(key)?, self.owned(value)?);
        }
        Ok(map.into())
    }

    fn name(&mut self, node: &'a Node) -> Result<String, Error> {
        let name = to_text(&*self.operand(node)?).into_owned();
        check_name(&name)?;
        Ok(name)
    }

    fn chain(&mut self, first: &'a Node, rest: &'a [(Binary, Node)]) -> Outcome<'a> {
        let mut left = self.value(first)?;
        for (operator, right) in rest {
            left = Cow::Owned(match operator {
                Binary::Or if to_bool(&left)? => true.into(),
                Binary::And if !to_bool(&left)? => false.into(),
                _ => {
                    let right = self.value(right)?;
                    // A test for null looks at neither side, however large.
                    if !left.is_null() && !right.is_null() || matches!(operator, Binary::Arithmetic(_)) {
                        self.budget.read(&left)?;
                        self.budget.read(&right)?;
                    }
                    operators::binary(*operator, &left, &right, self.access.environment().zone())?
                }
            });
        }
        Ok(left)
    }

    fn choice(&mut self, arms: &'a [(Node, Node)], otherwise: &'a Node) -> Outcome<'a> {
        for (condition, result) in arms {
            if to_bool(&*self.value(condition)?)? {
                return self.value(result);
            }
        }
        self.value(otherwise)
    }

    fn path(&mut self, base: &'a Node, segments: &'a [Segment]) -> Outcome<'a> {
        let mut current = self.value(base)?;
        for segment in segments {
            // In JUEL whatever follows a null is null, calls included.
            if current.is_null() {
                break;
            }
            current = self.follow(current, segment)?;
        }
        Ok(current)
    }

    fn follow(&mut self, base: Cow<'a, Value>, segment: &'a Segment) -> Outcome<'a> {
        let result = match (segment, base) {
            (Segment::Member(key), Cow::Borrowed(base)) => {
                return operators::member(base, &*self.operand(key)?).map(Cow::Borrowed);
            }
            (Segment::Member(key), Cow::Owned(base)) => operators::member(&base, &*self.operand(key)?)?.clone(),
            (Segment::Call(method, arguments), receiver) => {
                return self.call(arguments, |call| method.call(&receiver, call));
            }
        };
        self.budget.produce(&result)?;
        Ok(Cow::Owned(result))
    }

    fn mutate(&mut self, mutation: &'a Mutation) -> Result<Value, Error> {
        let (name, keys) = (self.name(&mutation.variable)?, self.operands(&mutation.members)?);
        let arguments = mutation.arguments.iter().map(|it| self.owned(it)).collect::<Result<Vec<_>, _>>()?;
        let Access::Exclusive(environment) = &mut self.access else { return Ok(Value::Null) };
        let read_at = environment.variable(&name, Reach::Nearest).map(std::ptr::from_ref);
        let variable = environment.variable_mut(&name).ok_or_else(|| unknown_variable(&name))?;
        // An environment that must not change the original, as a decision's, has just made a copy.
        if read_at != Some(std::ptr::from_ref(variable)) {
            self.budget.read(variable)?;
        }
        self.budget.grow(&name, variable, mutation.mutator.growth(&arguments, keys.len())?)?;
        let target = keys.iter().try_fold(variable, |base, key| mutators::member(base, key))?;
        mutation.mutator.apply(target, arguments, self.budget)
    }

    fn execution(&mut self, verb: Verb, reach: Reach, arguments: &'a [Node]) -> Outcome<'a> {
        let [name, rest @ ..] = arguments else { return Ok(Cow::default()) };
        let name = self.name(name)?;
        let written = match verb {
            Verb::Get => return Ok(self.variable(&name, reach)?.unwrap_or_default()),
            Verb::Has => return Ok(Cow::Owned(self.access.environment().variable(&name, reach).is_some().into())),
            Verb::Set | Verb::Remove => rest.first().map(|value| self.owned(value)).transpose()?,
        };
        // Every expression that gets here is marked as one that writes.
        if let Access::Exclusive(environment) = &mut self.access {
            match written {
                Some(value) => environment.set_variable(&name, value, reach),
                None => environment.remove_variable(&name, reach),
            }
        }
        Ok(Cow::default())
    }
}

/// What a unary operator may have to parse: it never looks inside a list or an object.
fn scalar_length(value: &Value) -> usize {
    if value.is_string() || value.is_number() { to_text(value).len() } else { 0 }
}

fn unknown_variable(name: &str) -> Error {
    Error::new("unknown_variable", format!("a variável '{}' não existe", excerpt(name)))
}
