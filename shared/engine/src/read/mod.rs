//! Compiles a file, and reports whatever in it would not run as written.

mod element;
pub(crate) mod leftovers;
mod reader;
pub(crate) mod refusals;

pub(crate) use element::{Element, is_true};
pub(crate) use reader::Reader;

use crate::model::Model;
use crate::{Finding, Severity, bpmn, xml};

#[derive(Debug)]
pub struct Definitions {
    /// The executable processes, in file order. If any finding is an error, they can be inspected but not started.
    pub processes: Vec<Model>,
    pub findings: Vec<Finding>,
}

/// Fails only when the file is not BPMN XML or is past a limit. Every other problem is a finding.
pub fn read(xml: &[u8]) -> Result<Definitions, Finding> {
    let text = xml::decode(xml)?;
    let document = xml::parse(&text)?;
    let root = Element::new(document.root_element()).filter(|root| root.tag() == "definitions");
    let root = root.ok_or_else(|| Finding::of_file("not_bpmn", "O arquivo não é um modelo BPMN 2.0."))?;

    let mut reader = Reader::new(root);
    let mut processes = bpmn::read::processes(&mut reader, root);
    let mut findings = reader.finish();

    if processes.is_empty() {
        let message = "O arquivo não tem processo executável; marque um com isExecutable=\"true\".";
        findings.push(Finding::of_file("no_executable_process", message));
    }
    if !root.node().children().any(|child| child.has_tag_name("BPMNDiagram")) {
        let message = "O arquivo não tem diagrama (BPMNDiagram).";
        findings.push(Finding { severity: Severity::Warning, ..Finding::of_file("missing_diagram", message) });
    }
    if findings.iter().any(|finding| finding.severity == Severity::Error) {
        // What was refused is missing from the graph, which must therefore never run.
        processes.iter_mut().for_each(|model| model.body.start = usize::MAX);
    }
    Ok(Definitions { processes, findings })
}
