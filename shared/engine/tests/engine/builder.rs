//! Writes models. Each element is joined to the one before it, unless `from` says otherwise.

use esteira_engine::{Failure, Finding, Severity};
use esteira_engine::{Model, read};
use serde_json::{Value, json};

use crate::instance::Instance;

#[derive(Default)]
pub struct Process {
    xml: String,
    last: Option<String>,
    /// The files of the processes that it calls, at any depth.
    called: Vec<String>,
    /// The id attribute and the content of the next flow.
    flow: (String, String),
}

/// A scope with its start event.
pub fn start(id: &str) -> Process {
    Process::default().node("startEvent", id, "", "")
}

/// The inside of an event subprocess.
pub fn start_on(id: &str, interrupts: bool, definition: &str) -> Process {
    Process::default().node("startEvent", id, &format!("isInterrupting='{interrupts}'"), definition)
}

pub fn condition(text: &str) -> String {
    format!("<conditionalEventDefinition><condition>{text}</condition></conditionalEventDefinition>")
}

pub fn multi(attributes: &str, content: &str) -> String {
    format!("<multiInstanceLoopCharacteristics {attributes}>{content}</multiInstanceLoopCharacteristics>")
}

pub fn times(count: usize, is_sequential: bool) -> String {
    multi(&format!("isSequential='{is_sequential}'"), &format!("<loopCardinality>{count}</loopCardinality>"))
}

pub fn timer(tag: &str, text: &str) -> String {
    format!("<timerEventDefinition><{tag}>{text}</{tag}></timerEventDefinition>")
}

pub fn error(code: &str) -> String {
    format!(r#"<errorEventDefinition errorRef="{code}"/>"#)
}

pub fn signal(name: &str) -> String {
    format!("<signalEventDefinition signalRef='{name}'/>")
}

pub fn message(name: &str) -> String {
    format!("<messageEventDefinition messageRef='{name}'/>")
}

pub fn extensions(content: &str) -> String {
    format!("<extensionElements>{content}</extensionElements>")
}

pub fn document(content: &str) -> String {
    format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:flowable="http://flowable.org/bpmn"
        xmlns:activiti="http://activiti.org/bpmn" xmlns:camunda="http://camunda.org/schema/1.0/bpmn"
        >{content}<BPMNDiagram xmlns="http://www.omg.org/spec/BPMN/20100524/DI"/></definitions>"#
    )
}

pub fn model(xml: &str) -> Model {
    let mut definitions = read(xml.as_bytes()).unwrap();
    assert!(definitions.findings.iter().all(|it| it.severity == Severity::Warning), "{:#?}", definitions.findings);
    definitions.processes.remove(0)
}

impl Process {
    pub fn raw(mut self, xml: &str) -> Self {
        self.xml += xml;
        self
    }

    pub fn node(self, tag: &str, id: &str, attributes: &str, content: &str) -> Self {
        self.raw(&format!(r#"<{tag} id="{id}" {attributes}>{content}</{tag}>"#)).to(id)
    }

    /// Joins the last element to one that is written elsewhere.
    pub fn to(mut self, target: &str) -> Self {
        let (id, content) = std::mem::take(&mut self.flow);
        match self.last.replace(target.into()) {
            Some(source) => self.raw(&format!(
                r#"<sequenceFlow {id} sourceRef="{source}" targetRef="{target}">{content}</sequenceFlow>"#
            )),
            None => self,
        }
    }

    pub fn from(mut self, id: &str) -> Self {
        self.last = Some(id.into());
        self
    }

    pub fn flow(mut self, id: &str) -> Self {
        self.flow.0 = format!(r#"id="{id}""#);
        self
    }

    pub fn when(mut self, condition: &str) -> Self {
        self.flow.1 = format!("<conditionExpression>\n  <![CDATA[{condition}]]>\n</conditionExpression>");
        self
    }

    pub fn task(self, id: &str) -> Self {
        self.node("task", id, "", "")
    }

    pub fn user(self, id: &str) -> Self {
        self.node("userTask", id, "", "")
    }

    pub fn service(self, id: &str, expression: &str) -> Self {
        self.node("serviceTask", id, &format!(r#"flowable:expression="{expression}""#), "")
    }

    pub fn set(self, id: &str, variable: &str, expression: &str) -> Self {
        let attributes = format!(r#"flowable:expression="{expression}" flowable:resultVariable="{variable}""#);
        self.node("serviceTask", id, &attributes, "")
    }

    pub fn bot(self, id: &str) -> Self {
        let fields = r#"<flowable:field name="bot" stringValue="fiscal"/>
            <flowable:field name="resultVariable" stringValue="run"/>"#;
        self.node("serviceTask", id, r#"flowable:type="bot""#, &extensions(fields))
    }

    pub fn exclusive(self, id: &str) -> Self {
        self.node("exclusiveGateway", id, "", "")
    }

    pub fn parallel(self, id: &str) -> Self {
        self.node("parallelGateway", id, "", "")
    }

    pub fn catch(self, id: &str, definition: &str) -> Self {
        self.node("intermediateCatchEvent", id, "", definition)
    }

    pub fn subprocess(self, id: &str, inside: Self) -> Self {
        self.scope("subProcess", id, inside)
    }

    /// The called process has the activity's id, with `.p` after it.
    pub fn call(mut self, id: &str, attributes: &str, content: &str, inside: Self) -> Self {
        self.called.push(document(&format!("<process id='{id}.p'>{}</process>", inside.xml)));
        self.called.extend(inside.called);
        self.node("callActivity", id, &format!("calledElement='{id}.p' {attributes}"), content)
    }

    pub fn scope(mut self, tag: &str, id: &str, inside: Self) -> Self {
        self.called.extend(inside.called);
        self.node(tag, id, "", &inside.xml)
    }

    pub fn on_event(mut self, id: &str, inside: Self) -> Self {
        self.called.extend(inside.called);
        self.raw(&format!("<subProcess id='{id}' triggeredByEvent='true'>{}</subProcess>", inside.xml))
    }

    /// Gives `activity` a compensation handler.
    pub fn undone_by(self, activity: &str, tag: &str, id: &str, attributes: &str) -> Self {
        self.raw(&format!(
            "<boundaryEvent id='{id}.on' attachedToRef='{activity}'><compensateEventDefinition/></boundaryEvent>
            <association sourceRef='{id}.on' targetRef='{id}'/><{tag} id='{id}' isForCompensation='true' {attributes}/>"
        ))
    }

    pub fn inclusive(self, id: &str) -> Self {
        self.node("inclusiveGateway", id, "", "")
    }

    pub fn throw(self, id: &str, definition: &str) -> Self {
        self.node("intermediateThrowEvent", id, "", definition)
    }

    pub fn boundary(mut self, id: &str, host: &str, interrupts: bool, definition: &str) -> Self {
        self.last = None;
        self.node("boundaryEvent", id, &format!(r#"attachedToRef="{host}" cancelActivity="{interrupts}""#), definition)
    }

    pub fn end(self, id: &str) -> Self {
        self.end_with(id, "")
    }

    pub fn end_with(self, id: &str, definition: &str) -> Self {
        self.node("endEvent", id, "", definition)
    }

    pub fn xml(&self) -> String {
        document(&format!(r#"<process id="p">{}</process>"#, self.xml))
    }

    pub fn findings(&self) -> Vec<Finding> {
        read(self.xml().as_bytes()).unwrap().findings
    }

    pub fn try_run(&self, variables: Value) -> Result<Instance, Failure> {
        Instance::start_among(model(&self.xml()), self.called.iter().map(|xml| model(xml)).collect(), variables)
    }

    pub fn run_with(&self, variables: Value) -> Instance {
        self.try_run(variables).unwrap()
    }

    pub fn run(&self) -> Instance {
        self.run_with(json!({}))
    }

    pub fn failure(&self, variables: Value) -> Failure {
        self.try_run(variables).err().unwrap()
    }
}
