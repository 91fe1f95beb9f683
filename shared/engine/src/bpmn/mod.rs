//! BPMN processes: `read` compiles them into models, and each element says what a token does there.

pub(crate) mod elements;
pub(crate) mod flow;
pub(crate) mod read;
