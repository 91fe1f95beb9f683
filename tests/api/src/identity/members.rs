use esteira_core::Clearance;
use esteira_http::Authenticate;

use crate::support::{MINUTE, World, assert_has, column, json, text};

async fn a_caller_carries_the_process_roles_and_clearance_that_an_admin_sets(world: &World) {
    let firm = world.firm().await;
    let (ana, bia) = (firm.hire("ana", "USER").await, firm.hire("bia", "USER").await);
    let token = text(&ana.post("/api/auth/select-tenant", json!({"tenantSlug": "acme"})).await.ok()["accessToken"]);
    let caller = async || world.app.wiring.authenticator.authenticate(&token).await.unwrap();
    assert_eq!(caller().await.clearance(), Clearance::Internal);
    firm.change(&ana, json!({"clearance": "CONFIDENTIAL", "processRoles": [" Fiscal", "fiscal", "Diretoria"]})).await;
    firm.change(&bia, json!({"processRoles": ["fiscal"]})).await;
    assert_eq!(caller().await.process_roles(), ["diretoria", "fiscal"]);
    let held = json!([{"name": "diretoria", "members": 1}, {"name": "fiscal", "members": 2}]);
    assert_eq!(bia.get("/api/a/process-roles").await.ok(), held);
    assert_has(&firm.change(&ana, json!({"role": "ADMIN"})).await, json!({"clearance": "RESTRICTED"}));
    assert_eq!(caller().await.clearance(), Clearance::Restricted);
    firm.change(&ana, json!({"role": "USER", "processRoles": []})).await;
    assert_eq!((caller().await.clearance(), caller().await.process_roles().len()), (Clearance::Confidential, 0));
    let too_many: Vec<_> = (0..33).map(|number| number.to_string()).collect();
    for roles in [json!(["a,b"]), json!([" "]), json!(too_many)] {
        let change = json!({"processRoles": roles});
        firm.admin.patch(&format!("/api/a/members/{}", ana.membership), change).await.fails(400, "validation_failed");
    }
}

async fn demoting_and_removing_reach_every_server_within_a_minute(world: &World) {
    let firm = world.firm().await;
    let ana = firm.hire("ana", "MANAGER").await;
    let elsewhere = ana.at(world.other_server().await.router);
    let path = format!("/api/admin/tenants/{}/members/{}", firm.id, ana.membership);
    elsewhere.get("/api/a/members").await.ok();
    assert_eq!(firm.admin.patch(&format!("{path}/role"), json!({"role": "USER"})).await.ok()["role"], "USER");
    ana.get("/api/a/members").await.fails(403, "role_required");
    world.clock.advance(MINUTE / 2);
    elsewhere.get("/api/a/members").await.fails(403, "role_required");
    firm.admin.delete(&path).await.is(204);
    firm.admin.delete(&path).await.fails(404, "member_not_found");
    world.clock.advance(MINUTE / 2);
    elsewhere.get("/api/a/tasks").await.fails(401, "access_revoked");
    assert_eq!(world.login("ana@example.com").await["tenants"], json!([]));
}

async fn an_admin_removes_others_but_cannot_step_down(world: &World) {
    let firm = world.firm().await;
    let (ana, bia) = (firm.hire("ana", "ADMIN").await, firm.hire("bia", "ADMIN").await);
    let own = format!("/api/a/members/{}", ana.membership);
    ana.patch(&own, json!({"role": "USER"})).await.fails(409, "own_admin_role");
    ana.delete(&own).await.fails(409, "own_admin_role");
    ana.patch(&own, json!({"role": "ADMIN", "processRoles": ["fiscal"]})).await.ok();
    ana.delete(&format!("/api/a/members/{}", bia.membership)).await.is(204);
    assert_eq!(column(&ana.get("/api/a/members").await.ok(), "userId"), json!([ana.id]));
}

async fn two_admins_cannot_remove_or_demote_each_other(world: &World) {
    let firm = world.firm().await;
    let (ana, bia) = (firm.hire("ana", "ADMIN").await, firm.hire("bia", "ADMIN").await);
    let [of_ana, of_bia] = [&ana, &bia].map(|it| format!("/api/a/members/{}", it.membership));
    // This server still takes her for an admin after the other has demoted her.
    let elsewhere = bia.at(world.other_server().await.router);
    elsewhere.get("/api/a/members").await.ok();
    ana.patch(&of_bia, json!({"role": "USER"})).await.ok();
    elsewhere.delete(&of_ana).await.fails(403, "role_required");
    firm.change(&bia, json!({"role": "ADMIN"})).await;
    let (one, other) = tokio::join!(ana.delete(&of_bia), elsewhere.patch(&of_ana, json!({"role": "USER"})));
    assert_ne!(one.status == 204, other.status == 200);
    assert!(column(&firm.admin.get("/api/a/members").await.ok(), "role").as_array().unwrap().contains(&json!("ADMIN")));
}

on_both_stores!(
    two_admins_cannot_remove_or_demote_each_other,
    a_caller_carries_the_process_roles_and_clearance_that_an_admin_sets,
    demoting_and_removing_reach_every_server_within_a_minute,
    an_admin_removes_others_but_cannot_step_down,
);
