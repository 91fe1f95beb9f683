//! Marks the parts of a writing expression that only read. Those borrow variables, and only their results are copied.

use serde_json::Value;

use crate::ast::{Node, Segment};
use crate::members::Verb;

/// Returns whether `node` writes. If it does not, it is left for its parent to mark as a whole.
pub(crate) fn mark(node: &mut Node) -> bool {
    let mut writers: Vec<bool> = children(node).into_iter().map(mark).collect();
    let writes =
        matches!(node, Node::Mutation(_) | Node::TaskChange(..) | Node::Execution(Verb::Set | Verb::Remove, ..));
    let first_writer = writers.iter().position(|writes| *writes);
    if !writes && first_writer.is_none() {
        return false;
    }
    // In `list != null && list.add(1)`, all that comes before the writer is one reading.
    if let (Node::Chain(first, rest), Some(count @ 2..)) = (&mut *node, first_writer) {
        **first = Node::Chain(take(first), rest.drain(..count - 1).collect());
        writers.drain(..count - 1);
    }
    for (child, writes) in children(node).into_iter().zip(writers) {
        if !writes && !matches!(child, Node::Constant(_)) {
            *child = Node::Reading(take(child));
        }
    }
    true
}

fn take(node: &mut Node) -> Box<Node> {
    std::mem::replace(node, Node::Constant(Value::Null)).into()
}

fn children(node: &mut Node) -> Vec<&mut Node> {
    fn pairs(pairs: &mut [(Node, Node)]) -> impl Iterator<Item = &mut Node> {
        pairs.iter_mut().flat_map(|(first, second)| [first, second])
    }
    fn of_segment(segment: &mut Segment) -> &mut [Node] {
        match segment {
            Segment::Member(key) => std::slice::from_mut(key),
            Segment::Call(_, arguments) => arguments,
        }
    }
    match node {
        Node::Constant(_) | Node::Variable(_) | Node::Fact(_) => Vec::new(),
        Node::Unary(_, only) | Node::Reading(only) => vec![only],
        Node::Text(all)
        | Node::List(all)
        | Node::Execution(_, _, all)
        | Node::TaskChange(_, all)
        | Node::Library(_, all)
        | Node::Host(_, all) => all.iter_mut().collect(),
        Node::Map(members) => pairs(members).collect(),
        Node::Choice(arms, otherwise) => pairs(arms).chain([&mut **otherwise]).collect(),
        Node::Chain(first, rest) => [&mut **first].into_iter().chain(rest.iter_mut().map(|(_, it)| it)).collect(),
        Node::Path(base, segments) => {
            [&mut **base].into_iter().chain(segments.iter_mut().flat_map(of_segment)).collect()
        }
        Node::Function(_, name, arguments) => [&mut **name].into_iter().chain(arguments).collect(),
        Node::Mutation(it) => [&mut it.variable].into_iter().chain(&mut it.members).chain(&mut it.arguments).collect(),
    }
}
