use super::{Scene, queue};
use crate::support::{Value, World, assert_has, column, json};

on_both_stores!(
    a_fingerprint_decides_alone,
    a_stack_groups_by_type_and_the_top_five_own_frames,
    an_exception_without_own_frames_groups_by_type_and_masked_text,
    a_message_groups_by_level_with_numbers_and_ids_masked,
    each_bot_has_its_own_issues_and_ids,
);

/// The events of each group make one issue, and no two groups share one.
async fn assert_groups(world: &World, groups: &[&[Value]]) {
    let scene = Scene::new(world).await;
    for (before, group) in groups.iter().enumerate() {
        scene.send(group.iter().map(|fields| scene.event(fields.clone()))).await;
        assert_eq!(scene.get("issues").await["totalElements"], before + 1, "{group:?}");
    }
}

fn frame(function: &str, line: u32, in_app: bool) -> Value {
    json!({"in_app": in_app, "function": function, "filename": "agent.py", "lineno": line})
}

fn raised(kind: &str, value: &str, frames: &[Value]) -> Value {
    json!({"exception": {"type": kind, "value": value, "stacktrace": {"frames": frames}}})
}

async fn a_fingerprint_decides_alone(world: &World) {
    let same = [
        json!({"fingerprint": ["portal", "1"], "message": "um"}),
        json!({"fingerprint": ["portal", "1"], "type": "warning", "exception": {"type": "KeyError"}}),
    ];
    let other_number = [json!({"fingerprint": ["portal", "2"], "message": "um"})];
    let other_cut = [json!({"fingerprint": ["portal1"], "message": "um"})];
    let none = [json!({"fingerprint": [], "message": "um"}), json!({"message": "um"})];
    assert_groups(world, &[&same, &other_number, &other_cut, &none]).await;
}

async fn a_stack_groups_by_type_and_the_top_five_own_frames(world: &World) {
    let own = |functions: &str, line| functions.split(' ').map(|name| frame(name, line, true)).collect::<Vec<_>>();
    let same = [
        raised("Timeout", "gateway", &own("a b c d e f", 1)),
        raised("Timeout", "portal", &own("a b c d e other", 2)),
        raised("Timeout", "gateway", &[vec![frame("library", 1, false)], own("a b c d e", 3)].concat()),
    ];
    let other_type = [raised("KeyError", "gateway", &own("a b c d e f", 1))];
    let other_fifth = [raised("Timeout", "gateway", &own("a b c d other f", 1))];
    let mut elsewhere = own("a b c d e f", 1);
    elsewhere[0]["filename"] = "portal.py".into();
    assert_groups(world, &[&same, &other_type, &other_fifth, &[raised("Timeout", "gateway", &elsewhere)]]).await;
}

async fn an_exception_without_own_frames_groups_by_type_and_masked_text(world: &World) {
    let same = [raised("Timeout", "nota 12", &[]), raised("Timeout", "nota 345", &[frame("library", 1, false)])];
    assert_groups(world, &[&same, &[raised("KeyError", "nota 12", &[])], &[raised("Timeout", "guia 12", &[])]]).await;
}

async fn a_message_groups_by_level_with_numbers_and_ids_masked(world: &World) {
    let same = [
        json!({"message": "Nota 7 do lote 0b9e4c2a-77aa-4bcd-9def-0123456789ab: R$ 10"}),
        json!({"message": "Nota 98765 do lote 9f86d081884c7d65: R$ 1.234,56"}),
    ];
    let other_word = [json!({"message": "Guia 7 do lote 1: R$ 10"})];
    let other_level = [json!({"message": "Nota 7 do lote 1: R$ 10", "type": "warning"})];
    assert_groups(world, &[&same, &other_word, &other_level]).await;
}

async fn each_bot_has_its_own_issues_and_ids(world: &World) {
    let scene = Scene::new(world).await;
    let event = [scene.error("falhou")];
    queue(&scene.firm.bot("payroll").await, &event).await;
    scene.send(event).await;
    assert_eq!(column(&scene.list("issues").await, "occurrences"), json!([1, 1]));
    assert_has(&scene.list("issues?bot=payroll").await, json!([{"bot": "payroll"}]));
}
