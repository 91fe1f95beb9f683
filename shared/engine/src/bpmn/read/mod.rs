//! Compiles the processes of a BPMN file.

mod process;
mod shape;
mod wiring;

use crate::model::Model;
use crate::read::{Element, Reader};

/// As in Flowable, a process is executable unless it says otherwise.
pub(crate) fn processes<'x>(reader: &mut Reader<'x>, root: Element<'x>) -> Vec<Model> {
    let executable = root.children().filter(|it| it.tag() == "process" && it.boolean("isExecutable") != Some(false));
    executable.map(|process| process::read(reader, process)).collect()
}
