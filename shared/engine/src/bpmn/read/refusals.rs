//! What to say about each construct that the engine does not run.

use esteira_expr::excerpt;

pub(super) fn is_scope(tag: &str) -> bool {
    matches!(tag, "process" | "subProcess" | "transaction")
}

/// Children of a scope that only describe it.
pub(super) fn is_descriptive(tag: &str) -> bool {
    const TAGS: &str = "association auditing categoryValueRef correlationSubscription dataInputAssociation \
        dataObjectReference dataOutputAssociation dataStoreReference documentation extensionElements group \
        humanPerformer incoming ioBinding ioSpecification laneSet monitoring outgoing performer potentialOwner \
        property resourceRole supportedInterfaceRef supports textAnnotation";
    TAGS.split_ascii_whitespace().any(|known| known == tag)
}

pub(super) fn is_loop(tag: &str) -> bool {
    tag.ends_with("LoopCharacteristics")
}

/// `what` is not supported, followed by the alternative to `name` if there is one.
pub(super) fn explain(what: &str, name: &str) -> String {
    let alternative = match name {
        "script" | "class" | "delegateExpression" | "sendTask" | "businessRuleTask" => {
            "use uma tarefa de serviço com flowable:expression ou um bot (flowable:type=\"bot\")"
        }
        "receiveTask" => "use uma tarefa de usuário ou um bot",
        "callActivity" | "adHocSubProcess" => "use um subprocesso embutido",
        "complexGateway" => "use um gateway inclusivo",
        "skipExpression" => "desvie do elemento com um gateway exclusivo",
        "failedJobRetryTimeCycle" => "repita o passo com um erro de borda e um temporizador",
        "timerEventDefinition" => "use um evento intermediário de captura ou de borda",
        "eventDefinitionRef" => "escreva a definição dentro do evento",
        "endDate" => "escreva o fim no próprio ciclo, como em R/PT1H/2030-01-01",
        "value" => "defina a variável no início ou com uma tarefa de serviço",
        _ => return format!("{} não é suportado", excerpt(what)),
    };
    format!("{} não é suportado; {alternative}", excerpt(what))
}
