//! Compiles a file, and reports whatever in it would not run as written.

mod element;
pub(crate) mod leftovers;
mod reader;
pub(crate) mod refusals;

pub(crate) use element::{Element, is_true};
pub(crate) use reader::Reader;

use crate::model::Model;
use crate::{Finding, ModelKind, Severity, bpmn, cmmn, xml};

#[derive(Debug)]
pub struct Definitions {
    /// The executable processes or the cases, in file order. If any finding is an error, they can be inspected but not started.
    pub processes: Vec<Model>,
    pub findings: Vec<Finding>,
}

/// Fails only when the file is not BPMN or CMMN XML, or is past a limit. Every other problem is a finding.
pub fn read(xml: &[u8]) -> Result<Definitions, Finding> {
    let text = xml::decode(xml)?;
    let document = xml::parse(&text)?;
    let root = Element::new(document.root_element()).filter(|root| root.tag() == "definitions");
    let foreign = || Finding::of_file("not_bpmn", "O arquivo não é um modelo BPMN 2.0 nem CMMN 1.1.");
    let (root, kind) = root.and_then(|root| Some((root, root.notation()?))).ok_or_else(foreign)?;

    let mut reader = Reader::new(root, kind);
    let (mut processes, lack, diagram) = match kind {
        ModelKind::Bpmn => {
            let lack = "O arquivo não tem processo executável; marque um com isExecutable=\"true\".";
            (bpmn::read::processes(&mut reader, root), lack, "BPMNDiagram")
        }
        ModelKind::Cmmn => (cmmn::read::cases(&mut reader, root), "O arquivo não tem caso executável.", "CMMNDI"),
    };
    let mut findings = reader.finish();

    if processes.is_empty() {
        findings.push(Finding::of_file("no_executable_process", lack));
    }
    if !root.node().children().any(|child| child.has_tag_name(diagram)) {
        let message = format!("O arquivo não tem diagrama ({diagram}).");
        findings.push(Finding { severity: Severity::Warning, ..Finding::of_file("missing_diagram", message) });
    }
    if findings.iter().any(|finding| finding.severity == Severity::Error) {
        // What was refused is missing from the graph, which must therefore never run.
        processes.iter_mut().for_each(|model| model.body.start = usize::MAX);
    }
    Ok(Definitions { processes, findings })
}
