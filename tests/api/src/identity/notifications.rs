use std::sync::Arc;

use esteira_core::rights::TenantAccess;
use esteira_core::{Error, TenantId, UserId};
use esteira_events::{Notice, NoticeKind, Recipient, notify};
use esteira_outbound::mail::{Mailer, send_queued};
use esteira_store::retry;
use esteira_store::work::Workers;
use futures_util::future::join_all;

use crate::support::{Client, Firm, HOUR, MINUTE, Value, World, assert_has, column, json, text};

const LIST: &str = "/api/a/notifications";

impl TenantAccess for Firm<'_> {
    fn tenant_id(&self) -> TenantId {
        TenantId(self.id.parse().unwrap())
    }
}

/// Commit a notice as another crate would.
async fn commit_notice(world: &World, firm: &Firm<'_>, to: &[Recipient], title: &str) {
    let db = world.storage.tenant(firm);
    let notice = Notice { kind: NoticeKind::TaskOffered, title: title.into(), text: "Nota 123".into(), resource: None };
    let commit = || {
        let mut tx = db.tx();
        notify(&mut tx, to.to_vec(), notice.clone());
        tx.commit()
    };
    retry(commit).await.unwrap();
}

pub async fn send_notice(world: &World, firm: &Firm<'_>, to: &[Recipient], title: &str) {
    commit_notice(world, firm, to, title).await;
    world.settle().await;
}

async fn titles(client: &Client, query: &str) -> Value {
    column(&client.get(&format!("{LIST}{query}")).await.ok(), "title")
}

async fn a_notice_reaches_each_member_once_and_nobody_else(world: &World) {
    let (firm, other) = (world.firm().await, Firm::new(world, "other").await);
    let [ana, bia, caio] =
        [firm.hire("ana", "USER").await, firm.hire("bia", "USER").await, firm.hire("caio", "USER").await];
    let stranger = other.hire("stranger", "USER").await;
    firm.change(&ana, json!({"processRoles": ["fiscal"]})).await;
    other.change(&stranger, json!({"processRoles": ["fiscal"]})).await;
    let names =
        [&ana.id, " BIA@example.com", "stranger@example.com", "nobody@example.com", &firm.key(json!({})).await.id];
    let mut to = names.map(Recipient::named).to_vec();
    to.extend([Recipient::ProcessRole("Fiscal".into()), Recipient::User(UserId(stranger.id.parse().unwrap()))]);
    send_notice(world, &firm, &to, "Aprovar\r\nBcc: x@example.com").await;
    let told = json!({"totalElements": 1, "content": [{"type": "TASK_OFFERED", "text": "Nota 123", "readAt": null}]});
    assert_has(&ana.get(LIST).await.ok(), told.clone());
    assert_has(&bia.get(LIST).await.ok(), told);
    assert_eq!((titles(&caio, "").await, titles(&stranger, "").await), (json!([]), json!([])));
    let mails = world.take_mail();
    assert_eq!(mails.iter().map(|mail| mail.to.as_str()).collect::<Vec<_>>(), ["ana@example.com", "bia@example.com"]);
    assert!(mails[0].head.contains("Subject: [acme] Aprovar  Bcc: x@example.com\r\n"), "{}", mails[0].head);
    assert!(mails[0].text.contains("Nota 123"));
}

async fn a_large_role_is_told_in_several_commits_once_each_whatever_wakes_twice(world: &World) {
    let firm = world.firm().await;
    for number in 0..45 {
        firm.change(&firm.hire(&format!("p{number}"), "USER").await, json!({"processRoles": ["fiscal"]})).await;
    }
    commit_notice(world, &firm, &[Recipient::ProcessRole("fiscal".into())], "Aprovar").await;
    while let Some(wake) = world.app.workers.due(world.clock.now(), 1).await.unwrap().pop() {
        join_all([(); 2].map(|()| async { world.app.workers.run(&wake.key).await.unwrap() })).await;
    }
    let mut told: Vec<_> = world.take_mail().into_iter().map(|mail| mail.to).collect();
    assert_eq!(told.len(), 45);
    told.dedup();
    assert_eq!(told.len(), 45);
}

async fn notifications_are_read_and_deleted_by_their_owner_alone(world: &World) {
    let firm = world.firm().await;
    let (ana, boss) = (firm.hire("ana", "USER").await, firm.hire("boss", "ADMIN").await);
    for number in 0..35 {
        send_notice(world, &firm, &[Recipient::named(&ana.id)], &number.to_string()).await;
    }
    let newest = format!("{LIST}/{}", text(&ana.get(LIST).await.ok()["content"][0]["id"]));
    boss.post(&format!("{newest}/read"), json!({})).await.fails(404, "notification_not_found");
    boss.delete(&newest).await.fails(404, "notification_not_found");
    for _ in 0..2 {
        ana.post(&format!("{newest}/read"), json!({})).await.is(204);
    }
    assert_eq!(titles(&ana, "?size=2").await, json!(["34", "33"]));
    assert_eq!(titles(&ana, "?size=2&unread=true").await, json!(["33", "32"]));
    ana.post(&format!("{LIST}/read-all"), json!({})).await.is(204);
    ana.delete(&newest).await.is(204);
    assert_eq!(ana.get(&format!("{LIST}?unread=true")).await.ok()["totalElements"], 0);
    assert_eq!(ana.get(LIST).await.ok()["totalElements"], 34);
}

async fn preferences_choose_the_channels_of_each_type(world: &World) {
    let firm = world.firm().await;
    let (ana, path) = (firm.hire("ana", "USER").await, format!("{LIST}/preferences"));
    for (in_app, email) in [(false, true), (true, false), (false, false)] {
        ana.patch(&path, json!({"TASK_OFFERED": {"inApp": in_app, "email": email}})).await.ok();
        send_notice(world, &firm, &[Recipient::named(&ana.id)], &format!("{in_app} {email}")).await;
        assert_eq!(world.take_mail().len(), usize::from(email));
    }
    assert_eq!(titles(&ana, "").await, json!(["true false"]));
    let expected = json!({"TASK_OFFERED": {"inApp": false}, "TASK_ASSIGNED": {"inApp": true, "email": true}});
    assert_has(&ana.get(&path).await.ok(), expected);
    ana.patch(&path, json!({"GOSSIP": {"inApp": true, "email": true}})).await.is(400);
}

async fn a_failed_run_alerts_admins_and_managers_in_the_app(world: &World) {
    let firm = world.firm().await;
    let (manager, user) = (firm.hire("manager", "MANAGER").await, firm.hire("user", "USER").await);
    let (agent, run) = (firm.bot("fiscal").await, firm.queue("fiscal", json!({})).await);
    agent.report(&agent.claim().await, "failed").await.ok();
    world.settle().await;
    let alert = json!({"type": "BOT_ALERT", "title": "Uma execução do bot fiscal falhou", "resource": format!("/api/a/bot-runs/{run}")});
    assert_has(&manager.get(LIST).await.ok()["content"], json!([alert]));
    assert_eq!((titles(&user, "").await, world.take_mail().len()), (json!([]), 0));
}

async fn mail_waits_out_a_broken_server_for_three_days(world: &World) {
    let firm = world.firm().await;
    let ana = firm.hire("ana", "USER").await;
    let broken =
        Workers::new(world.storage.clone()).on_with(&Arc::new(Mailer::broken(Error::unavailable("down"))), send_queued);
    for (outage, sent) in [(20 * MINUTE, 1), (73 * HOUR, 0)] {
        commit_notice(world, &firm, &[Recipient::named(&ana.id)], "Aprovar").await;
        for workers in [&*world.app.workers, &broken] {
            workers.run(&workers.due(world.clock.now(), 1).await.unwrap()[0].key).await.unwrap();
        }
        world.pass(outage).await;
        assert_eq!(world.take_mail().len(), sent);
    }
}

async fn one_channel_is_changed_alone(world: &World) {
    let (admin, path) = (world.firm().await.admin, format!("{LIST}/preferences"));
    let choose = async |channel| admin.patch(&path, json!({"BOT_ALERT": channel})).await.ok()["BOT_ALERT"].take();
    assert_eq!(choose(json!({"email": true})).await, json!({"inApp": true, "email": true}));
    assert_eq!(choose(json!({"inApp": false})).await, json!({"inApp": false, "email": true}));
}

on_both_stores!(
    one_channel_is_changed_alone,
    a_notice_reaches_each_member_once_and_nobody_else,
    a_large_role_is_told_in_several_commits_once_each_whatever_wakes_twice,
    notifications_are_read_and_deleted_by_their_owner_alone,
    preferences_choose_the_channels_of_each_type,
    a_failed_run_alerts_admins_and_managers_in_the_app,
    mail_waits_out_a_broken_server_for_three_days,
);
