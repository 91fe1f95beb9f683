use super::{refresh, try_login};
use crate::support::{ADMIN_EMAIL, PASSWORD, World, assert_has, column, json, text};

const SESSIONS: &str = "/api/auth/me/sessions";

async fn the_session_shows_its_tenant_and_a_super_admin_can_leave_that(world: &World) {
    let firm = world.firm().await;
    let ana = firm.hire("ana", "USER").await;
    firm.change(&ana, json!({"processRoles": ["fiscal"]})).await;
    ana.patch("/api/auth/me", json!({"lastName": "Lima", "superAdmin": true, "email": "x@y.z"})).await.ok();
    let user = json!({"firstName": "ana", "lastName": "Lima", "superAdmin": false, "email": "ana@example.com"});
    let standing = json!({"user": user, "roles": ["USER"], "tenant": {"slug": "acme"}, "processRoles": ["fiscal"]});
    assert_has(&ana.get("/api/auth/me/session").await.ok(), standing);
    let left = firm.admin.post("/api/auth/select-platform", json!({})).await.ok();
    let outside = world.anyone.with_token(&left["accessToken"]);
    assert_has(&outside.get("/api/auth/me/session").await.ok(), json!({"roles": ["SUPER_ADMIN"], "tenant": null}));
}

async fn changing_ones_password_needs_the_old_one_and_ends_the_other_sessions(world: &World) {
    let ana = world.firm().await.hire("ana", "MANAGER").await;
    let elsewhere = world.login("ana@example.com").await;
    let change = |current| json!({"currentPassword": current, "newPassword": "another horse"});
    ana.json("PUT", "/api/auth/me/password", change("wrong")).await.fails(400, "wrong_password");
    let tokens = ana.json("PUT", "/api/auth/me/password", change(PASSWORD)).await.ok();
    refresh(world, &elsewhere).await.fails(401, "session_ended");
    ana.get("/api/auth/me").await.fails(401, "access_revoked");
    let ana = world.anyone.with_token(&tokens["accessToken"]);
    ana.get("/api/a/members").await.ok();
    assert_eq!(column(&ana.get(SESSIONS).await.ok(), "current"), json!([true]));
    for _ in 0..10 {
        ana.json("PUT", "/api/auth/me/password", change("wrong")).await.is(400);
    }
    try_login(world, "ana@example.com", "another horse").await.fails(429, "too_many_attempts");
}

async fn sessions_are_listed_and_ended_one_by_one_or_all_at_once(world: &World) {
    let ana = world.firm().await.hire("ana", "USER").await;
    let phone = world.anyone.from("192.0.2.7").with_header("user-agent", "Phone");
    let phone = phone.post("/api/auth/login", json!({"email": "ana@example.com", "password": PASSWORD})).await.ok();
    let listed = ana.get(SESSIONS).await.ok();
    assert_has(&listed, json!([{"current": false, "ip": "192.0.2.7", "userAgent": "Phone"}, {"current": true}]));
    let path = format!("{SESSIONS}/{}", text(&listed[0]["id"]));
    world.root().await.delete(&path).await.fails(404, "session_not_found");
    ana.delete(&path).await.is(204);
    refresh(world, &phone).await.fails(401, "session_ended");
    assert_eq!(column(&ana.get(SESSIONS).await.ok(), "current"), json!([true]));
    ana.delete(SESSIONS).await.is(204);
    world.anyone.with_token(&phone["accessToken"]).get("/api/auth/me").await.fails(401, "access_revoked");
    ana.get("/api/auth/me").await.fails(401, "access_revoked");
}

async fn the_list_keeps_the_newest_hundred_and_an_older_session_still_works(world: &World) {
    let first = world.login(ADMIN_EMAIL).await;
    for _ in 0..100 {
        world.login(ADMIN_EMAIL).await;
    }
    let client = world.anyone.with_token(&refresh(world, &first).await.ok()["accessToken"]);
    assert_eq!(column(&client.get(SESSIONS).await.ok(), "current"), json!(vec![false; 100]));
}

on_both_stores!(
    the_session_shows_its_tenant_and_a_super_admin_can_leave_that,
    changing_ones_password_needs_the_old_one_and_ends_the_other_sessions,
    sessions_are_listed_and_ended_one_by_one_or_all_at_once,
    the_list_keeps_the_newest_hundred_and_an_older_session_still_works,
);
