//! Reports what an element carries that its reader did not ask for.

use esteira_expr::excerpt;
use roxmltree::{Attribute, Node};

use super::element::{Element, is_flowable};
use super::reader::Reader;
use super::refusals::{explain, is_loop, is_scope};
use crate::xml::non_blank;

/// Goes through an element and its parts, but not the elements of a scope, which get their own turn.
pub(crate) fn report<'x>(reader: &mut Reader<'x>, element: Element<'x>) {
    let mut pending = vec![element];
    while let Some(part) = pending.pop() {
        for attribute in part.node().attributes() {
            setting(reader, part, attribute);
        }
        for child in part.node().children().filter(Node::is_element) {
            let is_used = reader.used_elements.contains(&child.id());
            match Element::new(child) {
                None if is_used => {}
                None => extension(reader, part, child),
                Some(child) if child.tag() == "documentation" => {}
                Some(child) if matches!(child.tag(), "assignment" | "transformation") => {
                    let cause = "a atribuição de uma associação de dados foi ignorada; use flowable:in e flowable:out";
                    reader.warn(child, "ignored_setting", cause);
                }
                Some(child) if is_used => pending.push(child),
                Some(child) if is_scope(part.tag()) && child.tag() != "extensionElements" && !is_loop(child.tag()) => {}
                Some(child) if is_loop(child.tag()) || child.tag().ends_with("EventDefinition") => {
                    reader.unsupported::<()>(child);
                }
                Some(child) => pending.push(child),
            }
        }
    }
}

fn setting<'x>(reader: &mut Reader<'x>, owner: Element<'x>, attribute: Attribute<'x, 'x>) {
    if !is_flowable(attribute.namespace()) {
        return vendor(reader, owner, attribute.namespace());
    }
    let name = attribute.name();
    let is_off = non_blank(attribute.value()).is_none_or(|value| value == "false");
    if is_off || reader.used_settings.contains(&(owner.node().id(), name)) {
        return;
    }
    match name {
        // These tune Flowable's own machinery, or matter only with something that is refused.
        "exclusive"
        | "asyncLeaveExclusive"
        | "formFieldValidation"
        | "isEagerExecutionFetching"
        | "sameDeployment"
        | "noWaitStatesAsyncLeave"
        | "completeAsync"
        | "fallbackToDefaultTenant"
        | "includeInStageOverview"
        | "displayOrder" => {}
        "candidateStarterUsers"
        | "candidateStarterGroups"
        | "category"
        | "owner"
        | "versionTag"
        | "processInstanceName"
        | "caseInstanceName" => {
            reader.warn(owner, "ignored_setting", format!("flowable:{name} foi ignorado"));
        }
        _ => drop(reader.error::<()>(owner, "unsupported_construct", explain(&format!("flowable:{name}"), name))),
    }
}

fn extension<'x>(reader: &mut Reader<'x>, owner: Element<'x>, extension: Node<'x, 'x>) {
    let (namespace, name) = (extension.tag_name().namespace(), extension.tag_name().name());
    if !is_flowable(namespace) {
        return vendor(reader, owner, namespace.or(Some("sem namespace")));
    }
    // Flowable keeps an extension element that it does not know as inert data; these are the ones it acts on.
    let acts = matches!(name, "failedJobRetryTimeCycle" | "field" | "in" | "mapException" | "out" | "script" | "value")
        || name.starts_with("event")
        || ["Listener", "EventDefinition", "Handler", "Aggregation"].iter().any(|suffix| name.ends_with(suffix));
    if acts {
        reader.error::<()>(owner, "unsupported_construct", explain(&format!("flowable:{name}"), name));
    } else if !is_for_the_editor(name) {
        reader.warn(owner, "ignored_setting", format!("flowable:{} foi ignorado", excerpt(name)));
    }
}

/// Flowable Design writes these on almost every shape of a case.
fn is_for_the_editor(name: &str) -> bool {
    name.ends_with("-form-field-validation")
        || matches!(name, "task-candidates-type" | "default-menu-navigation-size" | "static-case-key")
}

fn vendor<'x>(reader: &mut Reader<'x>, owner: Element<'x>, namespace: Option<&'x str>) {
    let is_standard = |uri: &&str| uri.starts_with("http://www.w3.org/") || uri.starts_with("http://www.omg.org/");
    if let Some(namespace) = namespace.filter(|uri| !is_standard(uri))
        && reader.vendors.insert(namespace)
    {
        let cause = format!("as extensões de '{}' foram ignoradas, aqui e no resto do arquivo", excerpt(namespace));
        reader.warn(owner, "unknown_extension", cause);
    }
}
