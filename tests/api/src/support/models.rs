//! Small BPMN files, written as their elements and the paths through them.

pub const INVOICE: &str = include_str!("../../../../examples/invoice.bpmn");

/// A process with the events `start` and `end`. Each path is ids separated by spaces; `id?condition` guards the flow into `id`.
pub fn process(key: &str, elements: &str, paths: &[impl AsRef<str>]) -> String {
    let mut flows = Vec::new();
    for path in paths {
        let stops: Vec<_> = path.as_ref().split(' ').map(|stop| stop.split_once('?').unwrap_or((stop, ""))).collect();
        for pair in stops.windows(2) {
            let ((from, _), (to, condition)) = (pair[0], pair[1]);
            let guard = match condition {
                "" => String::new(),
                _ => format!("<conditionExpression><![CDATA[${{{condition}}}]]></conditionExpression>"),
            };
            flows.push(format!(
                r#"<sequenceFlow id="f{}" sourceRef="{from}" targetRef="{to}">{guard}</sequenceFlow>"#,
                flows.len()
            ));
        }
    }
    format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:flowable="http://flowable.org/bpmn">
           <process id="{key}" isExecutable="true"><startEvent id="start"/><endEvent id="end"/>{elements}{}</process>
           </definitions>"#,
        flows.concat()
    )
}

/// One user task, `approve`, with these attributes.
pub fn approval(attributes: &str) -> String {
    process("approval", &format!(r#"<userTask id="approve" name="Approve" {attributes}/>"#), &["start approve end"])
}

/// `count` copies of an element between a split and a join.
pub fn fan_out(count: usize, element: impl Fn(&str) -> String) -> String {
    let ids = (0..count).map(|number| format!("branch{number}"));
    let elements: String = ids.clone().map(|id| element(&id)).collect();
    let paths: Vec<_> =
        ids.map(|id| format!("split {id} join")).chain(["start split".into(), "join end".into()]).collect();
    process("fan", &format!(r#"<parallelGateway id="split"/><parallelGateway id="join"/>{elements}"#), &paths)
}

pub fn user_task(id: &str) -> String {
    format!(r#"<userTask id="{id}"/>"#)
}

/// A step for the bot `fiscal`, that is given `number` and leaves its result in `run`.
pub fn bot_step(id: &str) -> String {
    format!(
        r#"<serviceTask id="{id}" flowable:type="bot"><extensionElements>
           <flowable:field name="bot" stringValue="fiscal"/><flowable:field name="task" stringValue="{id}"/>
           <flowable:field name="resultVariable" stringValue="run"/><flowable:in source="number" target="number"/>
           </extensionElements></serviceTask>"#
    )
}

pub fn timer(id: &str, duration: &str) -> String {
    format!(
        r#"<intermediateCatchEvent id="{id}">{}</intermediateCatchEvent>"#,
        timer_definition("timeDuration", duration)
    )
}

pub fn timer_definition(kind: &str, value: &str) -> String {
    format!("<timerEventDefinition><{kind}>{value}</{kind}></timerEventDefinition>")
}

pub fn extensions(content: &str) -> String {
    format!("<extensionElements>{content}</extensionElements>")
}

pub fn retry_cycle(cycle: &str) -> String {
    format!("<flowable:failedJobRetryTimeCycle>{cycle}</flowable:failedJobRetryTimeCycle>")
}

/// `kind` is `message` or `signal`.
pub fn event(tag: &str, id: &str, kind: &str, name: &str) -> String {
    format!(r#"<{tag} id="{id}"><{kind}EventDefinition {kind}Ref="{name}"/></{tag}>"#)
}

/// The same process, with a definition in its start event.
pub fn started_by(model: String, definition: &str) -> String {
    model.replace(r#"<startEvent id="start"/>"#, &format!(r#"<startEvent id="start">{definition}</startEvent>"#))
}

pub fn repeated(count: usize, is_sequential: bool) -> String {
    format!(
        r#"<multiInstanceLoopCharacteristics isSequential="{is_sequential}">
           <loopCardinality>{count}</loopCardinality></multiInstanceLoopCharacteristics>"#
    )
}

/// Adds one to the variable `n`.
pub fn count(id: &str, attributes: &str, content: &str) -> String {
    format!(
        r#"<serviceTask id="{id}" flowable:expression="${{n + 1}}" flowable:resultVariable="n" {attributes}>{content}</serviceTask>"#
    )
}

pub fn dmn(decisions: &str) -> String {
    format!(r#"<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/">{decisions}</definitions>"#)
}

/// A tenth of a `total` of 1,000 or more.
pub fn discount(key: &str) -> String {
    format!(
        r#"<decision id="{key}" name="Desconto"><decisionTable>
        <input><inputExpression typeRef="number"><text>total</text></inputExpression></input><output name="amount"/>
        <rule><inputEntry><text>&lt; 1000</text></inputEntry><outputEntry><text>0</text></outputEntry></rule>
        <rule id="large"><inputEntry><text>>= 1000</text></inputEntry><outputEntry><text>total * 0.1</text></outputEntry></rule>
        </decisionTable></decision>"#
    )
}
