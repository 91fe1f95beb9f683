use std::cell::Cell;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use futures_util::future::join_all;

use super::{refresh, try_login};
use crate::support::{
    ADMIN_EMAIL, Backend, Firm, HOUR, MINUTE, PASSWORD, SECOND, Value, World, assert_has, column, json, text,
};

async fn login_lists_the_tenants_and_selecting_one_gives_its_role(world: &World) {
    let firm = world.firm().await;
    let ana = firm.hire("ana", "MODELER").await;
    Firm::new(world, "other").await;
    let login = world.login(" ANA@Example.com").await;
    let user = json!({"id": ana.id, "email": "ana@example.com", "firstName": "ana"});
    assert_has(
        &login,
        json!({"user": user, "roles": ["USER"], "tenants": [{"id": firm.id, "slug": "acme", "name": "acme"}]}),
    );
    assert!(!login.to_string().contains("argon2"));
    let signed_in = world.anyone.with_token(&login["accessToken"]);
    let select = async |slug| signed_in.post("/api/auth/select-tenant", json!({"tenantSlug": slug})).await;
    assert_eq!(select("acme").await.ok()["roles"], json!(["MODELER"]));
    assert_eq!(select("other").await.fails(403, "not_a_member"), select("unknown").await.fails(403, "not_a_member"));
    assert_has(&signed_in.get("/api/auth/me").await.ok(), user);
    assert_eq!(column(&signed_in.get("/api/auth/me/tenants").await.ok(), "slug"), json!(["acme"]));
    assert_eq!(world.login(ADMIN_EMAIL).await["roles"], json!(["SUPER_ADMIN"]));
}

async fn a_wrong_password_and_an_unknown_address_are_refused_alike(world: &World) {
    let wrong = try_login(world, ADMIN_EMAIL, "wrong").await.fails(401, "bad_credentials");
    assert_eq!(try_login(world, "nobody@example.com", PASSWORD).await.fails(401, "bad_credentials"), wrong);
}

async fn only_failed_logins_count_toward_the_limit(world: &World) {
    assert!(join_all((0..12).map(|_| try_login(world, ADMIN_EMAIL, PASSWORD))).await.iter().all(|it| it.status == 200));
    let guesses = join_all((0..15).map(|_| try_login(world, "ROOT@example.com", "wrong"))).await;
    let count = |status| guesses.iter().filter(|guess| guess.status == status).count();
    assert_eq!((count(401), count(429)), (10, 5));
    try_login(world, ADMIN_EMAIL, PASSWORD).await.fails(429, "too_many_attempts");
    try_login(world, "other@example.com", "wrong").await.is(401);
    world.clock.advance(15 * MINUTE);
    try_login(world, ADMIN_EMAIL, PASSWORD).await.ok();
}

async fn a_public_network_is_limited_over_all_addresses_but_an_undeclared_proxy_is_not(world: &World) {
    let login = async |ip, email: String, password| {
        world.anyone.from(ip).post("/api/auth/login", json!({"email": email, "password": password})).await
    };
    for (ip, status) in [("192.0.2.7", 429), ("10.0.0.1", 200)] {
        for number in 0..100 {
            login(ip, format!("{number}@example.com"), "wrong").await.is(401);
        }
        login(ip, ADMIN_EMAIL.into(), PASSWORD).await.is(status);
    }
    login("192.0.2.8", ADMIN_EMAIL.into(), PASSWORD).await.ok();
}

/// On one thread, as a Lambda function has.
#[tokio::test]
async fn other_requests_are_answered_while_passwords_wait_to_be_hashed() {
    let world = World::new(Backend::Sqlite).await;
    let (root, signed_in) = (world.root().await, Cell::new(0));
    let logins = join_all((0..40).map(|_| async {
        world.login(ADMIN_EMAIL).await;
        signed_in.set(signed_in.get() + 1);
    }));
    let reads = async {
        let mut meanwhile = 0;
        while signed_in.get() < 30 {
            root.get("/api/auth/me").await.ok();
            meanwhile += usize::from(signed_in.get() >= 10);
            tokio::task::yield_now().await;
        }
        meanwhile
    };
    // Hashing on this thread would let one read through for each login, at most.
    assert!(tokio::join!(logins, reads).1 > 40);
}

async fn an_access_token_lasts_an_hour_and_a_refresh_keeps_the_tenant(world: &World) {
    let admin = world.firm().await.admin;
    let tokens = admin.post("/api/auth/select-tenant", json!({"tenantSlug": "acme"})).await.ok();
    world.clock.advance(HOUR - SECOND);
    admin.get("/api/a/tasks").await.ok();
    world.clock.advance(SECOND);
    admin.get("/api/a/tasks").await.fails(401, "token_expired");
    let renewed = refresh(world, &tokens).await.ok();
    admin.with_token(&renewed["accessToken"]).get("/api/a/tasks").await.ok();
    world.clock.advance(7 * 24 * HOUR);
    refresh(world, &renewed).await.fails(401, "token_expired");
}

async fn two_tabs_may_refresh_together_but_a_later_reuse_ends_the_session(world: &World) {
    let first = world.login(ADMIN_EMAIL).await;
    let (one_tab, other_tab) = tokio::join!(refresh(world, &first), refresh(world, &first));
    assert_ne!(one_tab.ok()["refreshToken"], first["refreshToken"]);
    world.clock.advance(MINUTE);
    let second = other_tab.ok();
    let third = refresh(world, &second).await.ok();
    world.clock.advance(MINUTE);
    refresh(world, &second).await.fails(401, "session_ended");
    refresh(world, &third).await.fails(401, "session_ended");
}

async fn logout_ends_one_session_and_its_access_token_cannot_reopen_it(world: &World) {
    world.firm().await;
    let (here, elsewhere) = (world.login(ADMIN_EMAIL).await, world.login(ADMIN_EMAIL).await);
    let client = world.anyone.with_token(&here["accessToken"]);
    client.post("/api/auth/logout", json!({})).await.is(204);
    refresh(world, &here).await.fails(401, "session_ended");
    client.get("/api/auth/me").await.ok();
    client.post("/api/auth/select-tenant", json!({"tenantSlug": "acme"})).await.fails(401, "session_ended");
    refresh(world, &elsewhere).await.ok();
}

async fn a_token_serves_only_its_purpose_and_cannot_be_edited(world: &World) {
    world.firm().await;
    let tokens = world.login(ADMIN_EMAIL).await;
    world.anyone.with_token(&tokens["refreshToken"]).get("/api/auth/me").await.fails(401, "token_invalid");
    refresh(world, &json!({"refreshToken": tokens["accessToken"]})).await.fails(401, "token_invalid");
    let token = text(&tokens["accessToken"]);
    let [header, claims, signature] = token.split('.').collect::<Vec<_>>().try_into().unwrap();
    let mut edited: Value = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(claims).unwrap()).unwrap();
    edited["tenant"] = json!("acme");
    let edited = BASE64_URL_SAFE_NO_PAD.encode(edited.to_string());
    let unsigned = BASE64_URL_SAFE_NO_PAD.encode(r#"{"alg":"none"}"#);
    for forged in [format!("{header}.{edited}.{signature}"), format!("{unsigned}.{edited}.")] {
        world.anyone.with_token(&json!(forged)).get("/api/a/tasks").await.fails(401, "token_invalid");
    }
}

async fn the_tenant_header_may_only_repeat_the_token(world: &World) {
    let admin = world.firm().await.admin;
    admin.with_header("x-tenant-id", "acme").get("/api/a/tasks").await.ok();
    for client in [admin.with_header("x-tenant-id", "other"), world.root().await.with_header("x-tenant-id", "acme")] {
        assert!(
            client.get("/api/a/tasks").await.fails(400, "tenant_header_mismatch").contains("/api/auth/select-tenant")
        );
    }
    world.root().await.get("/api/a/tasks").await.fails(403, "tenant_not_selected");
}

async fn racing_requests_make_one_tenant_one_user_and_one_membership(world: &World) {
    let root = world.root().await;
    let race = async |path: &str, bodies: [Value; 3]| {
        let mut answers = join_all(bodies.map(|body| root.post(path, body))).await;
        answers.sort_by_key(|answer| answer.status);
        assert_eq!(answers.iter().map(|answer| answer.status).collect::<Vec<_>>(), [201, 409, 409]);
        answers.remove(0).json
    };
    let tenant = race("/api/admin/tenants", ["A", "B", "C"].map(|name| json!({"slug": "a", "name": name}))).await;
    assert_has(&tenant, json!({"slug": "a", "status": "ACTIVE", "timezone": "America/Sao_Paulo"}));
    let user = |email| json!({"email": email, "password": PASSWORD, "firstName": "Ana"});
    let user = race("/api/admin/users", ["ana@x.br", "ANA@x.br", "Ana@X.br"].map(user)).await;
    let members = format!("/api/admin/tenants/{}/members", text(&tenant["id"]));
    let member = race(&members, ["USER"; 3].map(|role| json!({"userId": user["id"], "role": role}))).await;
    assert_eq!(root.get(&members).await.ok(), json!([member]));
    assert_has(&root.get("/api/admin/tenants").await.ok(), json!({"content": [tenant], "totalElements": 1}));
    let users = root.get("/api/admin/users?sort=createdAt,asc").await.ok();
    assert_eq!(column(&users, "email"), json!([ADMIN_EMAIL, "ana@x.br"]));
    assert_eq!(column(&root.get("/api/admin/users?search=ANA&page=&size=").await.ok(), "email"), json!(["ana@x.br"]));
}

async fn bad_tenants_users_and_members_are_refused_by_field(world: &World) {
    let firm = world.firm().await;
    let members = format!("/api/admin/tenants/{}/members", firm.id);
    let cases = [
        ("/api/admin/tenants", json!({"slug": "Two Words", "name": "A"}), "slug"),
        ("/api/admin/tenants", json!({"slug": "b", "name": "A", "timezone": "Brasil"}), "timezone"),
        ("/api/admin/users", json!({"email": "a@b", "password": "short", "firstName": "A"}), "password"),
        (&members, json!({"userId": firm.id, "role": "SUPER_ADMIN"}), "role"),
    ];
    for (path, body, field) in cases {
        assert_eq!(column(&firm.admin.post(path, body).await.is(400)["fieldErrors"], "field"), json!([field]));
    }
    firm.admin.post(&members, json!({"userId": firm.id, "role": "USER"})).await.fails(404, "user_not_found");
}

async fn a_super_admin_entering_a_tenant_leaves_a_record_and_a_member_does_not(world: &World) {
    let firm = world.firm().await;
    firm.hire("ana", "ADMIN").await;
    let rows = world.adapters.store.scan(None).await.unwrap().rows;
    let visits = rows.iter().filter(|(key, _)| key.partition.contains("/:super-admin-visit/"));
    let visits: Vec<Value> = visits.map(|(_, item)| serde_json::from_slice(&item.value).unwrap()).collect();
    assert_has(&json!(visits), json!([{"tenant": firm.id, "user": world.login(ADMIN_EMAIL).await["user"]["id"]}]));
}

async fn guesses_lock_out_their_own_network_and_only_ten_networks_the_address(world: &World) {
    let login = async |network: u32, password| {
        let client = world.anyone.from(&format!("192.0.2.{network}"));
        client.post("/api/auth/login", json!({"email": ADMIN_EMAIL, "password": password})).await
    };
    for network in 0..10 {
        login(200, PASSWORD).await.ok();
        for attempt in 0..12 {
            login(network, "wrong").await.is(if attempt < 10 { 401 } else { 429 });
        }
    }
    login(200, PASSWORD).await.fails(429, "too_many_attempts");
}

async fn a_logged_out_token_grants_no_lasting_access(world: &World) {
    let firm = world.firm().await;
    let (ana, key) = (firm.hire("ana", "USER").await, firm.key(json!({})).await);
    firm.admin.post("/api/auth/logout", json!({})).await.is(204);
    let person = json!({"email": "a@example.com", "role": "ADMIN", "firstName": "A", "password": PASSWORD});
    for (method, path, body) in [
        ("POST", "/api/a/api-keys".into(), json!({"name": "A", "scopes": ["read"]})),
        ("POST", format!("/api/a/api-keys/{}/rotate", key.id), json!({})),
        ("PATCH", format!("/api/a/api-keys/{}", key.id), json!({"role": "MODELER"})),
        ("POST", "/api/a/members".into(), person.clone()),
        ("PATCH", format!("/api/a/members/{}", ana.membership), json!({"role": "ADMIN"})),
        ("POST", format!("/api/admin/tenants/{}/members", firm.id), json!({"userId": ana.id, "role": "ADMIN"})),
        ("POST", "/api/admin/users".into(), person),
        ("PUT", format!("/api/admin/users/{}", ana.id), json!({"superAdmin": true})),
        ("PUT", format!("/api/admin/users/{}/password", ana.id), json!({"password": PASSWORD})),
    ] {
        firm.admin.json(method, &path, body).await.fails(401, "session_ended");
    }
}

on_both_stores!(
    guesses_lock_out_their_own_network_and_only_ten_networks_the_address,
    a_logged_out_token_grants_no_lasting_access,
    login_lists_the_tenants_and_selecting_one_gives_its_role,
    a_wrong_password_and_an_unknown_address_are_refused_alike,
    only_failed_logins_count_toward_the_limit,
    a_public_network_is_limited_over_all_addresses_but_an_undeclared_proxy_is_not,
    an_access_token_lasts_an_hour_and_a_refresh_keeps_the_tenant,
    two_tabs_may_refresh_together_but_a_later_reuse_ends_the_session,
    logout_ends_one_session_and_its_access_token_cannot_reopen_it,
    a_token_serves_only_its_purpose_and_cannot_be_edited,
    the_tenant_header_may_only_repeat_the_token,
    racing_requests_make_one_tenant_one_user_and_one_membership,
    bad_tenants_users_and_members_are_refused_by_field,
    a_super_admin_entering_a_tenant_leaves_a_record_and_a_member_does_not,
);
