//! Writes cases. Each definition comes with one plan item, whose id is its own with `.i` after it.

use esteira_engine::{Failure, Finding, TokenId, read};
use serde_json::{Value, json};

use crate::builder::model;
use crate::instance::Instance;

#[derive(Default)]
pub struct Stage {
    items: Vec<Item>,
    /// Definitions and sentries.
    parts: String,
}

struct Item {
    id: String,
    control: String,
    criteria: String,
}

pub fn plan() -> Stage {
    Stage::default()
}

/// `on("a.complete b.occur")`
pub fn on(events: &str) -> String {
    let part = |(source, event)| {
        format!("<planItemOnPart sourceRef='{source}.i'><standardEvent>{event}</standardEvent></planItemOnPart>")
    };
    events.split(' ').filter_map(|event| event.rsplit_once('.')).map(part).collect()
}

pub fn when(condition: &str) -> String {
    format!("<ifPart><condition><![CDATA[${{{condition}}}]]></condition></ifPart>")
}

pub fn document(content: &str) -> String {
    format!(
        r#"<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL" xmlns:flowable="http://flowable.org/cmmn"
        >{content}<CMMNDI xmlns="http://www.omg.org/spec/CMMN/20151109/CMMNDI"/></definitions>"#
    )
}

impl Stage {
    pub fn raw(mut self, xml: &str) -> Self {
        self.parts += xml;
        self
    }

    pub fn add(mut self, tag: &str, id: &str, attributes: &str, content: &str) -> Self {
        self.items.push(Item { id: id.into(), control: String::new(), criteria: String::new() });
        self.raw(&format!(r#"<{tag} id="{id}" {attributes}>{content}</{tag}>"#))
    }

    pub fn human(self, id: &str) -> Self {
        self.add("humanTask", id, "", "")
    }

    pub fn listener(self, id: &str) -> Self {
        self.add("userEventListener", id, "", "")
    }

    pub fn service(self, id: &str, expression: &str) -> Self {
        self.add("task", id, &format!(r#"flowable:type="java" flowable:expression="${{{expression}}}""#), "")
    }

    pub fn stage(self, id: &str, attributes: &str, inside: Self) -> Self {
        self.add("stage", id, attributes, &inside.content())
    }

    /// This and those below are for the item that was added last.
    pub fn rule(mut self, xml: &str) -> Self {
        self.items.last_mut().unwrap().control += xml;
        self
    }

    pub fn manual(self) -> Self {
        self.rule("<manualActivationRule/>")
    }

    pub fn required(self) -> Self {
        self.rule("<requiredRule/>")
    }

    pub fn repeats(self, attributes: &str, condition: &str) -> Self {
        self.rule(&format!(
            "<repetitionRule {attributes}><condition><![CDATA[${{{condition}}}]]></condition></repetitionRule>"
        ))
    }

    pub fn ignored(self, kind: &str) -> Self {
        self.rule(&format!("<extensionElements><flowable:parentCompletionRule type='{kind}'/></extensionElements>"))
    }

    pub fn enters(self, parts: &str) -> Self {
        self.criterion("entry", "", "", parts)
    }

    pub fn exits(self, parts: &str) -> Self {
        self.criterion("exit", "", "", parts)
    }

    pub fn criterion(mut self, kind: &str, attributes: &str, of_sentry: &str, parts: &str) -> Self {
        let item = self.items.last_mut().unwrap();
        let sentry = format!("{}.s{}", item.id, item.criteria.len());
        item.criteria += &format!("<{kind}Criterion sentryRef='{sentry}' {attributes}/>");
        self.raw(&format!("<sentry id='{sentry}' {of_sentry}>{parts}</sentry>"))
    }

    /// For the plan model.
    pub fn ends(self, attributes: &str, parts: &str) -> Self {
        self.raw(&format!("<sentry id='end'>{parts}</sentry><exitCriterion sentryRef='end' {attributes}/>"))
    }

    fn content(&self) -> String {
        let item = |Item { id, control, criteria }: &Item| {
            format!(
                "<planItem id='{id}.i' definitionRef='{id}'><itemControl>{control}</itemControl>{criteria}</planItem>"
            )
        };
        self.items.iter().map(item).collect::<String>() + &self.parts
    }

    pub fn xml(&self, key: &str) -> String {
        document(&format!("<case id='{key}'><casePlanModel id='plan'>{}</casePlanModel></case>", self.content()))
    }

    pub fn findings(&self) -> Vec<Finding> {
        read(self.xml("c").as_bytes()).unwrap().findings
    }

    pub fn try_among(&self, callable: &[String], variables: Value) -> Result<Instance, Failure> {
        Instance::start_among(model(&self.xml("c")), callable.iter().map(|xml| model(xml)).collect(), variables)
    }

    pub fn run_with(&self, variables: Value) -> Instance {
        self.try_among(&[], variables).unwrap()
    }

    pub fn run(&self) -> Instance {
        self.run_with(json!({}))
    }

    pub fn failure(&self, variables: Value) -> Failure {
        self.try_among(&[], variables).err().unwrap()
    }
}

impl Instance {
    /// Each open plan item as `definition:state`.
    pub fn items(&self) -> String {
        let items = self.state.plan_items(TokenId::ROOT).map(|it| format!("{}:{}", it.definition_id, it.state.name()));
        items.collect::<Vec<_>>().join(" ")
    }
}
