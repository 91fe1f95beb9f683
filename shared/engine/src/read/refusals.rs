//! What to say about each construct that the engine does not run.

use esteira_expr::excerpt;

pub(crate) fn is_scope(tag: &str) -> bool {
    matches!(tag, "process" | "subProcess" | "transaction" | "adHocSubProcess")
        || matches!(tag, "case" | "casePlanModel" | "stage" | "planFragment")
}

/// Children of a scope that only describe it.
pub(crate) fn is_descriptive(tag: &str) -> bool {
    const TAGS: &str = "association auditing categoryValueRef completionCondition correlationSubscription dataInputAssociation \
        dataObjectReference dataOutputAssociation dataStoreReference documentation extensionElements group \
        humanPerformer incoming ioBinding ioSpecification laneSet monitoring outgoing performer potentialOwner \
        property resourceRole supportedInterfaceRef supports textAnnotation";
    TAGS.split_ascii_whitespace().any(|known| known == tag)
}

pub(crate) fn is_loop(tag: &str) -> bool {
    tag.ends_with("LoopCharacteristics")
}

/// `what` is not supported, followed by the alternative to `name` if there is one.
pub(crate) fn explain(what: &str, name: &str) -> String {
    let alternative = match name {
        "script" | "class" | "delegateExpression" => "use uma tarefa de serviço ou de script",
        "skipExpression" => "desvie do elemento com um gateway exclusivo",
        "eventListener" => "use um flowable:executionListener ou flowable:taskListener",
        "defaultControl" => "ponha as regras no itemControl do planItem",
        "planningTable" => "use um planItem com manualActivationRule",
        "parameterMapping" => "use flowable:in e flowable:out",
        "caseFileItemOnPart" => "use um ifPart ou um eventListener de variável",
        "value" => "defina a variável no início ou com uma tarefa de serviço",
        _ => return format!("{} não é suportado", excerpt(what)),
    };
    format!("{} não é suportado; {alternative}", excerpt(what))
}
