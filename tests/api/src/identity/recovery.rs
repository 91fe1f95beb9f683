use futures_util::future::join_all;

use super::try_login;
use crate::support::{ADMIN_EMAIL, Answer, Client, Firm, HOUR, MINUTE, PASSWORD, World, assert_has, json};

async fn forgot(client: &Client, email: &str) -> Answer {
    client.post("/api/auth/password/forgot", json!({"email": email})).await
}

async fn reset(world: &World, token: &str) -> Answer {
    world.anyone.post("/api/auth/password/reset", json!({"token": token, "password": "another horse"})).await
}

/// The tokens of the links that have been mailed.
pub async fn mailed_tokens(world: &World) -> Vec<String> {
    world.settle().await;
    let token = |text: &str| Some(text.split_once("http://127.0.0.1/reset-password#token=")?.1.trim().to_owned());
    world.take_mail().iter().filter_map(|mail| token(&mail.text)).collect()
}

async fn a_link_sets_the_password_once_and_ends_sessions_and_other_links(world: &World) {
    let root = world.root().await;
    for _ in 0..2 {
        forgot(&world.anyone, "ROOT@example.com").await.is(202);
    }
    let [one, other] = mailed_tokens(world).await.try_into().unwrap();
    assert!(!world.dump().await.contains(&one));
    let mut statuses: Vec<_> =
        join_all([&one, &one].map(|it| reset(world, it))).await.iter().map(|it| it.status).collect();
    statuses.sort();
    assert_eq!(statuses, [204, 400]);
    for spent in [&other, "", "guess"] {
        reset(world, spent).await.fails(400, "reset_token_invalid");
    }
    root.get("/api/auth/me").await.fails(401, "access_revoked");
    try_login(world, ADMIN_EMAIL, PASSWORD).await.is(401);
    try_login(world, ADMIN_EMAIL, "another horse").await.ok();
}

async fn a_link_lasts_an_hour(world: &World) {
    forgot(&world.anyone, ADMIN_EMAIL).await.is(202);
    let [token] = mailed_tokens(world).await.try_into().unwrap();
    world.clock.advance(HOUR);
    reset(world, &token).await.fails(400, "reset_token_invalid");
}

async fn unknown_deactivated_and_flooded_addresses_are_answered_alike(world: &World) {
    let firm = world.firm().await;
    firm.admin.delete(&format!("/api/admin/users/{}", firm.hire("gone", "USER").await.id)).await.is(204);
    for email in ["nobody@example.com", "gone@example.com"].into_iter().chain([ADMIN_EMAIL; 5]) {
        let answer = forgot(&world.anyone, email).await;
        assert_eq!((answer.status, answer.bytes.len()), (202, 0));
    }
    assert_eq!(mailed_tokens(world).await.len(), 3);
}

async fn one_network_has_ten_requests_on_all_servers_whatever_it_forwards(world: &World) {
    let servers = [world.anyone.clone(), world.anyone.at(world.other_server().await.router)];
    for number in 0..11 {
        let client = servers[number % 2].from(&format!("2001:db8::{number}"));
        let forged = client.with_header("x-forwarded-for", &format!("192.0.2.{number}"));
        forgot(&forged, &format!("{number}@example.com")).await.is(if number < 10 { 202 } else { 429 });
    }
    forgot(&world.anyone.from("2001:db8:0:1::1"), ADMIN_EMAIL).await.is(202);
    world.clock.advance(15 * MINUTE);
    forgot(&world.anyone.from("2001:db8::1"), ADMIN_EMAIL).await.is(202);
}

async fn an_invited_person_chooses_a_password_and_an_existing_account_is_left_as_it_is(world: &World) {
    let (firm, other) = (world.firm().await, Firm::new(world, "other").await);
    let (boss, bia) = (firm.hire("boss", "ADMIN").await, other.hire("bia", "USER").await);
    let invite = async |email| {
        boss.post(
            "/api/a/members",
            json!({"email": email, "role": "MANAGER", "firstName": "Nova", "password": PASSWORD}),
        )
        .await
    };
    assert_has(&invite("Ana@example.com").await.is(201), json!({"email": "ana@example.com", "clearance": "INTERNAL"}));
    invite("boss@example.com").await.fails(409, "already_member");
    try_login(world, "ana@example.com", PASSWORD).await.fails(401, "bad_credentials");
    let [token] = mailed_tokens(world).await.try_into().unwrap();
    invite("bia@example.com").await.is(201);
    assert_eq!(bia.get("/api/auth/me").await.ok()["firstName"], "bia");
    world.settle().await;
    let [welcome] = &world.take_mail()[..] else { panic!("one mail was due") };
    assert!(welcome.to == "bia@example.com" && !welcome.text.contains("token"));
    world.clock.advance(6 * 24 * HOUR);
    reset(world, &token).await.is(204);
    assert_has(&try_login(world, "ana@example.com", "another horse").await.ok()["tenants"], json!([{"slug": "acme"}]));
}

async fn a_new_password_ends_a_lock_out(world: &World) {
    for email in [ADMIN_EMAIL, "nobody@example.com"] {
        for attempt in 0..11 {
            try_login(world, email, "wrong").await.is(if attempt < 10 { 401 } else { 429 });
        }
    }
    forgot(&world.anyone, ADMIN_EMAIL).await.is(202);
    reset(world, &mailed_tokens(world).await[0]).await.is(204);
    try_login(world, ADMIN_EMAIL, "another horse").await.ok();
}

on_both_stores!(
    a_new_password_ends_a_lock_out,
    a_link_sets_the_password_once_and_ends_sessions_and_other_links,
    a_link_lasts_an_hour,
    unknown_deactivated_and_flooded_addresses_are_answered_alike,
    one_network_has_ten_requests_on_all_servers_whatever_it_forwards,
    an_invited_person_chooses_a_password_and_an_existing_account_is_left_as_it_is,
);
