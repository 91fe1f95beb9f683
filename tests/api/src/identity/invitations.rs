use super::recovery::mailed_tokens;
use crate::support::{Client, Firm, PASSWORD, Value, World, assert_has, column, json, text};

const MEMBERS: &str = "/api/a/members";

async fn invite(admin: &Client, email: &str, name: &str) -> Value {
    admin.post(MEMBERS, json!({"email": email, "role": "USER", "firstName": name})).await.is(201)
}

async fn an_invitation_tells_nothing_of_an_account_until_it_is_accepted(world: &World) {
    let (firm, other) = (world.firm().await, Firm::new(world, "other").await);
    let boss = firm.hire("boss", "ADMIN").await;
    let (bia, gone) = (other.hire("bia", "USER").await, other.hire("gone", "USER").await);
    other.admin.delete(&format!("/api/admin/users/{}", gone.id)).await.is(204);
    for email in ["bia@example.com", "gone@example.com", "new@example.com"] {
        let member = invite(&boss, email, "Typed").await;
        let expected = json!({
            "id": member["id"], "userId": null, "role": "USER", "clearance": "INTERNAL", "processRoles": [],
            "email": email, "firstName": "Typed", "lastName": null, "active": true, "pending": true,
        });
        assert_eq!(member, expected);
        assert_eq!(boss.patch(&format!("{MEMBERS}/{}", text(&member["id"])), json!({})).await.ok(), expected);
        let change = |action| json!([{"action": action, "kind": "invitation", "id": member["id"]}]);
        let log = boss.get("/api/a/audit-log?size=2").await.ok();
        assert_eq!(column(&log, "changes"), json!([change("UPDATED"), change("CREATED")]));
    }
    let platform = firm.admin.get("/api/admin/audit-log?size=2").await.ok();
    assert!(column(&platform["content"][1]["changes"], "kind").as_array().unwrap().contains(&json!("user")));
    assert_eq!(column(&boss.get(MEMBERS).await.ok(), "userId"), json!([boss.id, null, null, null]));
    world.enter("bia@example.com", "acme").await;
    assert_has(&boss.get(MEMBERS).await.ok()[1], json!({"userId": bia.id, "firstName": "bia", "pending": false}));
}

async fn a_pending_member_is_invited_again_and_named_by_the_invitation_that_they_accept(world: &World) {
    let (firm, other) = (world.firm().await, Firm::new(world, "other").await);
    invite(&other.admin, "ana@example.com", "Wrong").await;
    let first = invite(&firm.admin, "ana@example.com", "Anna").await;
    assert_eq!(mailed_tokens(world).await.len(), 2);
    assert_has(&invite(&firm.admin, "ana@example.com", "Ana").await, json!({"id": first["id"], "firstName": "Ana"}));
    let [token] = mailed_tokens(world).await.try_into().unwrap();
    world.anyone.post("/api/auth/password/reset", json!({"token": token, "password": PASSWORD})).await.is(204);
    for slug in ["acme", "other"] {
        assert_eq!(world.enter("ana@example.com", slug).await.get("/api/auth/me").await.ok()["firstName"], "Ana");
    }
}

async fn an_address_that_could_get_no_mail_is_refused(world: &World) {
    let admin = world.firm().await.admin;
    for email in ["joao@x.com;", "<joao@x.com>", "joao@x.com.", "a@b,c", "a..b@x.com", "a@-x.com", "a@b@c"] {
        let invitation = json!({"email": email, "role": "USER", "firstName": "A"});
        admin.post(MEMBERS, invitation).await.fails(400, "validation_failed");
    }
    for email in ["d'avila+nf@x-y.com.br", "joão@contábil.com.br"] {
        assert_eq!(invite(&admin, email, "A").await["email"], email);
    }
}

on_both_stores!(
    an_invitation_tells_nothing_of_an_account_until_it_is_accepted,
    a_pending_member_is_invited_again_and_named_by_the_invitation_that_they_accept,
    an_address_that_could_get_no_mail_is_refused,
);
