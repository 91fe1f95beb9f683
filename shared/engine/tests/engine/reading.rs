use esteira_engine::Severity::{self, Error, Warning};
use esteira_engine::read;
use serde_json::json;

use crate::builder::{Process, document, extensions, model, start, timer};
use crate::instance::Instance;

#[track_caller]
fn assert_finding(process: Process, severity: Severity, code: &str, element: &str) -> String {
    let findings = process.findings();
    let found: Vec<_> = findings.iter().map(|it| (it.severity, it.code, it.element_id.as_deref())).collect();
    assert_eq!(found, [(severity, code, Some(element))], "{findings:#?}");
    findings[0].message.clone()
}

fn with(tag: &str, attributes: &str, content: &str) -> Process {
    start("s").node(tag, "x", attributes, content).end("e")
}

#[test]
fn a_model_describes_itself_and_its_elements() {
    let definitions = document(
        r#"<process id="pool" isExecutable="false"><scriptTask id="ignored"/></process>
        <process id="nota" name="Nota"><documentation>Emite.</documentation>
          <startEvent id="s" name="Início" flowable:formKey="pedido"/><endEvent id="e"/>
          <sequenceFlow sourceRef="s" targetRef="e"/></process>
        <process id="other" isExecutable="true"><startEvent id="s2"/><endEvent id="e2"/>
          <sequenceFlow sourceRef="s2" targetRef="e2"/></process>"#,
    );
    let definitions = read(definitions.as_bytes()).unwrap();
    let [nota, other] = &definitions.processes[..] else { panic!("{definitions:?}") };
    assert_eq!((nota.key(), other.key(), &definitions.findings[..]), ("nota", "other", &[][..]));
    assert_eq!([nota.name(), nota.documentation(), nota.start_form_key()], ["Nota", "Emite.", "pedido"].map(Some));
    assert_eq!([nota.element_name("s"), nota.element_type("s")], ["Início", "startEvent"].map(Some));
}

#[test]
fn what_cannot_run_is_one_error_on_its_element() {
    let multi_instance = r#"<startEvent id="in"/><multiInstanceLoopCharacteristics id="mi" behavior="One"/>"#;
    for (tag, attributes, content) in [
        ("scriptTask", "scriptFormat='groovy'", "<script>1</script>"),
        ("subProcess", "", multi_instance),
        ("parallelGateway", "", "<standardLoopCharacteristics/>"),
        ("task", "activiti:skipExpression='${true}'", ""),
        ("userTask", "", &extensions("<flowable:taskListener event='create' class='A'/>")),
        ("serviceTask", "flowable:type='camel'", ""),
        ("serviceTask", "", ""),
        ("intermediateCatchEvent", "", "<errorEventDefinition/>"),
    ] {
        assert_finding(with(tag, attributes, content), Error, "unsupported_construct", "x");
    }
    let timer_start = Process::default().node("startEvent", "s", "", &timer("timeCycle", "${cycle}")).end("e");
    assert_finding(timer_start, Error, "unsupported_construct", "s");
}

#[test]
fn a_refusal_names_the_alternative() {
    let message = assert_finding(
        with("scriptTask", "scriptFormat='groovy'", "<script>1</script>"),
        Error,
        "unsupported_construct",
        "x",
    );
    assert!(message.contains("JavaScript") && message.contains(r#"flowable:type="bot""#), "{message}");
}

#[test]
fn mistakes_are_found_before_anything_runs() {
    let bot = |fields| with("serviceTask", "flowable:type='bot'", &extensions(fields));
    for (process, code) in [
        (start("s").service("x", "${1 +}"), "invalid_expression"),
        (start("s").service("x", "${bean.run()}"), "unsupported_expression"),
        (start("s").flow("x").when("aprovado").end("e"), "invalid_expression"),
        (start("s").flow("x").to("nowhere"), "invalid_reference"),
        (start("s").subprocess("sub", start("in")).flow("x").to("in"), "invalid_reference"),
        (start("s").end("e").flow("x").task("t"), "invalid_flow"),
        (start("s").task("x").task("x"), "duplicate_id"),
        (start("s").exclusive("x"), "no_outgoing_flow"),
        (start("s").subprocess("x", Process::default()), "missing_start_event"),
        (start("s").subprocess("x", start("a").raw("<startEvent id='b'/>")), "multiple_start_events"),
        (start("s").boundary("x", "s", true, "<errorEventDefinition/>"), "invalid_reference"),
        (start("s").catch("x", ""), "missing_event_definition"),
        (start("s").catch("x", "<timerEventDefinition/>"), "invalid_timer"),
        (start("s").catch("x", &timer("timeDuration", "5 minutes")), "invalid_value"),
        (start("s").catch("x", &timer("timeCycle", "R/PT0.1S")), "invalid_value"),
        (start("s").catch("x", &timer("timeCycle", "0/5 * * * *")), "invalid_value"),
        (start("s").catch("x", "<messageEventDefinition/>"), "missing_attribute"),
        (with("callActivity", "", ""), "missing_attribute"),
        (with("scriptTask", "scriptFormat='js'", "<script>1 +</script>"), "invalid_script"),
        (
            with("task", "", &extensions("<flowable:failedJobRetryTimeCycle>3</flowable:failedJobRetryTimeCycle>")),
            "invalid_value",
        ),
        (with("userTask", "flowable:priority='alta'", ""), "invalid_value"),
        (with("task", "", "<multiInstanceLoopCharacteristics/>"), "missing_attribute"),
        (with("task", "", "<standardLoopCharacteristics loopMaximum='-1'/>"), "invalid_value"),
        (start("s").throw("x", "<linkEventDefinition name='A'/>"), "invalid_reference"),
        (start("s").throw("x", "<compensateEventDefinition activityRef='s'/>"), "invalid_reference"),
        (start("s").task("t").boundary("x", "t", true, "<compensateEventDefinition/>"), "invalid_reference"),
        (start("s").end_with("x", "<cancelEventDefinition/>"), "invalid_reference"),
        (start("s").node("eventBasedGateway", "g", "", "").flow("x").task("t"), "invalid_flow"),
        (start("s").on_event("sub", start("x")), "missing_event_definition"),
        (bot(""), "missing_attribute"),
        (
            bot("<flowable:field name='bot' stringValue='a'/><flowable:field name='tsk' stringValue='b'/>"),
            "unknown_field",
        ),
    ] {
        assert_finding(process, Error, code, "x");
    }
    assert_eq!(start(&"s".repeat(256)).findings()[0].code, "id_too_long");
}

#[test]
fn a_model_with_errors_cannot_be_started() {
    let broken = read(with("scriptTask", "", "").xml().as_bytes()).unwrap().processes.remove(0);
    assert_eq!(Instance::start(broken, json!({})).err().unwrap().code, "not_deployable");
}

#[test]
fn what_is_ignored_is_a_warning() {
    assert_finding(with("userTask", "camunda:assignee='a' camunda:b='c'", ""), Warning, "unknown_extension", "x");
    assert_finding(
        with("task", "flowable:category='a' flowable:exclusive='true'", ""),
        Warning,
        "ignored_setting",
        "x",
    );
    let findings = read(start("s").end("e").xml().replace("BPMNDiagram", "other").as_bytes()).unwrap().findings;
    assert_eq!((findings[0].severity, findings[0].code), (Warning, "missing_diagram"));
}

#[test]
fn orphans_dead_ends_and_a_gateway_with_no_default_are_warnings() {
    assert_finding(start("s").end("e").raw("<task id='x'/>"), Warning, "unreachable_element", "x");
    assert_finding(start("s").task("x"), Warning, "dead_end", "x");
    assert_finding(start("s").exclusive("x").when("${a}").end("e"), Warning, "no_default_flow", "x");
}

#[test]
fn drawing_aids_are_harmless() {
    let aids = r#"<laneSet><lane id="l"/></laneSet><textAnnotation id="n"/><association/><dataObject id="d"/>"#;
    assert_eq!(with("task", "flowable:async='false'", "<dataInputAssociation/>").raw(aids).findings(), []);
}

#[test]
fn a_file_with_no_executable_process_is_not_deployable() {
    let findings = read(document(r#"<process id="p" isExecutable="false"/>"#).as_bytes()).unwrap().findings;
    assert_eq!((findings[0].severity, findings[0].code), (Error, "no_executable_process"));
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let xml = with("task", "name='Emissão'", "").xml();
    let declared = |encoding: &str| format!("<?xml version='1.0' encoding=\"{encoding}\"?>\r\n{xml}");
    let utf16 = |text: String, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let latin = |text: String| text.chars().map(|c| c as u8).collect::<Vec<_>>();
    for bytes in [
        format!("\u{feff}{}", declared("UTF-8")).into_bytes(),
        format!("\r\n{}", declared("UTF-16")).into_bytes(),
        utf16(format!("\u{feff}{}", declared("UTF-16")), u16::to_le_bytes),
        utf16(declared("UTF-16"), u16::to_be_bytes),
        latin(declared("ISO-8859-1")),
        latin(declared("windows-1252")),
    ] {
        assert_eq!(read(&bytes).unwrap().processes[0].element_name("x"), Some("Emissão"));
    }
    assert_eq!(read(&latin(xml)).unwrap_err().code, "invalid_encoding");
}

#[test]
fn namespace_prefixes_do_not_matter() {
    let xml = r#"<b:definitions xmlns:b="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:f="http://flowable.org/bpmn"
        xmlns:tns="urn:mine"><b:process id="p"><b:startEvent id="s"/><b:userTask id="u" f:assignee=" ${'rui'} "/>
        <b:boundaryEvent id="b" attachedToRef="tns:u"><b:errorEventDefinition/></b:boundaryEvent>
        <b:sequenceFlow sourceRef="s" targetRef="u"/></b:process></b:definitions>"#;
    let instance = Instance::start(model(xml), json!({})).unwrap();
    assert_eq!(instance.task("u").1.assignee.as_deref(), Some("rui"));
}

#[test]
fn a_file_that_is_not_bpmn_or_is_past_a_limit_is_refused_whole() {
    let repeat = |times, item: fn(usize) -> String| (0..times).map(item).collect::<String>();
    for (text, code) in [
        (String::new(), "invalid_xml"),
        ("<definitions/>".into(), "not_bpmn"),
        (format!("<!DOCTYPE d [<!ENTITY a 'b'>]>{}", document("")), "dtd_refused"),
        (document(&" ".repeat(4 << 20)), "file_too_large"),
        (document(&"<a/>".repeat(250_000)), "too_many_nodes"),
        (document(&("<a>".repeat(50_000) + &"</a>".repeat(50_000))), "too_deep"),
        (document(&format!("<a {}/>", repeat(300, |n| format!("a{n}='>' ")))), "too_many_attributes"),
        (document(&repeat(1_000, |n| format!("<a xmlns:n{n}='u'>"))), "too_many_attributes"),
    ] {
        assert_eq!(read(text.as_bytes()).unwrap_err().code, code);
    }
}
