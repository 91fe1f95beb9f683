use futures_util::future::join_all;

use super::{refresh, try_login};
use crate::support::{ADMIN_EMAIL, MINUTE, PASSWORD, World, assert_has, column, json, text};

async fn deactivating_ends_every_session_for_good_within_a_minute(world: &World) {
    let firm = world.firm().await;
    let (ana, tokens) = (firm.hire("ana", "USER").await, world.login("ana@example.com").await);
    let (elsewhere, path) = (ana.at(world.other_server().await.router), format!("/api/admin/users/{}", ana.id));
    elsewhere.get("/api/a/tasks").await.ok();
    firm.admin.delete(&path).await.is(204);
    ana.get("/api/a/tasks").await.fails(401, "access_revoked");
    world.clock.advance(MINUTE / 2);
    elsewhere.get("/api/a/tasks").await.fails(401, "access_revoked");
    try_login(world, "ana@example.com", PASSWORD).await.fails(401, "bad_credentials");
    assert_eq!(firm.admin.get(&path).await.ok()["active"], false);
    firm.admin.json("PUT", &path, json!({"active": true})).await.ok();
    refresh(world, &tokens).await.fails(401, "session_ended");
    ana.get("/api/a/tasks").await.fails(401, "access_revoked");
    world.enter("ana@example.com", "acme").await.get("/api/a/tasks").await.ok();
}

async fn a_new_address_frees_the_old_one_and_a_taken_one_is_refused(world: &World) {
    let firm = world.firm().await;
    let ana = firm.hire("ana", "USER").await;
    let change = async |body| firm.admin.json("PUT", &format!("/api/admin/users/{}", ana.id), body).await;
    change(json!({"email": "ANA@example.com", "lastName": "Lima"})).await.ok();
    assert_has(&ana.get("/api/auth/me").await.ok(), json!({"firstName": "ana", "lastName": "Lima"}));
    change(json!({"email": ADMIN_EMAIL})).await.fails(409, "email_taken");
    assert_has(
        &change(json!({"email": "Lima@x.br", "lastName": ""})).await.ok(),
        json!({"email": "lima@x.br", "lastName": null}),
    );
    ana.get("/api/auth/me").await.fails(401, "access_revoked");
    assert_eq!(world.login("lima@x.br").await["user"]["id"], ana.id);
    assert_ne!(firm.hire("ana", "USER").await.id, ana.id);
}

async fn a_password_that_a_super_admin_sets_ends_the_sessions(world: &World) {
    let firm = world.firm().await;
    let ana = firm.hire("ana", "USER").await;
    let path = format!("/api/admin/users/{}/password", ana.id);
    firm.admin.json("PUT", &path, json!({"password": "short"})).await.fails(400, "validation_failed");
    firm.admin.json("PUT", &path, json!({"newPassword": "another horse"})).await.is(204);
    ana.get("/api/a/tasks").await.fails(401, "access_revoked");
    try_login(world, "ana@example.com", PASSWORD).await.is(401);
    try_login(world, "ana@example.com", "another horse").await.ok();
}

async fn the_installation_always_keeps_a_super_admin(world: &World) {
    let firm = world.firm().await;
    let ana = firm.hire("ana", "USER").await;
    let root = format!("/api/admin/users/{}", text(&firm.admin.get("/api/auth/me").await.ok()["id"]));
    let other = format!("/api/admin/users/{}", ana.id);
    firm.admin.delete(&root).await.fails(409, "last_super_admin");
    firm.admin.json("PUT", &root, json!({"superAdmin": false})).await.fails(409, "last_super_admin");
    firm.admin.json("PUT", &other, json!({"superAdmin": true})).await.ok();
    let demotions = [(&firm.admin, &other), (&ana.client, &root)];
    let answers = join_all(demotions.map(|(by, path)| by.json("PUT", path, json!({"superAdmin": false})))).await;
    assert_eq!(answers.iter().filter(|answer| answer.status == 200).count(), 1);
}

async fn users_are_searched_and_sorted(world: &World) {
    let root = world.root().await;
    for (email, name) in [("z@x.br", "Ana"), ("a@x.br", "zeca"), ("m@y.br", "Bia")] {
        root.post("/api/admin/users", json!({"email": email, "password": PASSWORD, "firstName": name})).await.is(201);
    }
    let emails = async |query: &str| column(&root.get(&format!("/api/admin/users?{query}")).await.ok(), "email");
    assert_eq!(emails("sort=email").await, json!(["a@x.br", "m@y.br", ADMIN_EMAIL, "z@x.br"]));
    assert_eq!(emails("sort=firstName,desc&search=.BR").await, json!(["a@x.br", "m@y.br", "z@x.br"]));
    assert_eq!(emails("sort=firstName,asc&size=3&page=1").await, json!(["a@x.br"]));
    root.get("/api/admin/users?sort=passwordHash").await.fails(400, "validation_failed");
}

async fn a_field_that_another_route_changes_is_refused_with_that_route(world: &World) {
    let firm = world.firm().await;
    let user = format!("/api/admin/users/{}", firm.hire("ana", "USER").await.id);
    let tenant = format!("/api/admin/tenants/{}", firm.id);
    let refusal = async |path, body| firm.admin.json("PUT", path, body).await.fails(400, "validation_failed");
    assert!(refusal(&user, json!({"password": "another horse"})).await.contains("/password"));
    assert!(refusal(&tenant, json!({"status": "SUSPENDED"})).await.contains("/suspend"));
    firm.admin.json("PUT", &tenant, json!({"status": "ACTIVE"})).await.ok();
}

on_both_stores!(
    a_field_that_another_route_changes_is_refused_with_that_route,
    deactivating_ends_every_session_for_good_within_a_minute,
    a_new_address_frees_the_old_one_and_a_taken_one_is_refused,
    a_password_that_a_super_admin_sets_ends_the_sessions,
    the_installation_always_keeps_a_super_admin,
    users_are_searched_and_sorted,
);
