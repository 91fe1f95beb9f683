//! Fresh things of one tenant for the table's `{names}` to stand for.

use std::collections::HashMap;

use esteira_core::random;
use esteira_events::Recipient;

use super::table::{DMN_TEMPLATE, ENVELOPE, FILE, KEY, SCHEDULE, SCHEMA, SCREENSHOT};
use crate::identity::notifications::send_notice;
use crate::identity::recovery::mailed_tokens;
use crate::support::models::{approval, bot_step, discount, dmn, process, timer_definition};
use crate::support::{Answer, Client, Firm, PASSWORD, World, json, text};

pub struct Fixtures<'a> {
    world: &'a World,
    pub firm: Firm<'a>,
    pub bot: Client,
}

#[derive(Clone)]
pub struct Request {
    operation: String,
    body: String,
}

/// What has been made for one request, by name.
type Made = HashMap<String, String>;

impl<'a> Fixtures<'a> {
    pub async fn new(world: &'a World) -> Self {
        let firm = world.firm().await;
        // Only members are notified.
        let root = json!({"userId": firm.admin.get("/api/auth/me").await.ok()["id"], "role": "USER"});
        firm.admin.post(&format!("/api/admin/tenants/{}/members", firm.id), root).await.is(201);
        let everyone = ["user", "modeler", "manager", "admin"].map(|name| format!("{name}@example.com")).join(",");
        let elements = format!(
            r#"<userTask id="t" flowable:candidateUsers="{everyone}"/><boundaryEvent id="late" attachedToRef="t">{}</boundaryEvent>"#,
            timer_definition("timeDuration", "P1D")
        );
        firm.deploy(process("shared", &elements, &["start t end", "late end"])).await;
        firm.deploy(process("filing", &bot_step("file"), &["start file end"])).await;
        Self { world, bot: firm.bot("fiscal").await, firm }
    }

    /// `owner` gets the things that belong to one person.
    pub async fn fill(&self, operation: &str, body: &str, owner: &Client) -> Request {
        let (mut request, mut made) = (Request { operation: operation.to_owned(), body: body.to_owned() }, Made::new());
        let braced =
            operation.split('{').skip(1).chain(body.split('{').skip(1)).filter_map(|rest| rest.split_once('}'));
        for (name, _) in braced.filter(|(name, _)| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')) {
            let value = self.make(name, &made, owner).await;
            for text in [&mut request.operation, &mut request.body] {
                *text = text.replace(&format!("{{{name}}}"), &value);
            }
            made.insert(name.to_owned(), value);
        }
        request
    }

    async fn make(&self, name: &str, made: &Made, owner: &Client) -> String {
        let (firm, unique) = (&self.firm, format!("x{}", random::bits()));
        match name {
            "unique" => unique,
            "refresh" => text(&self.world.login("user@example.com").await["refreshToken"]),
            "tenant" => firm.id.clone(),
            "user" => {
                let user = json!({"email": format!("{unique}@example.com"), "password": PASSWORD, "firstName": "A"});
                text(&firm.admin.post("/api/admin/users", user).await.is(201)["id"])
            }
            "other_tenant" => {
                text(&firm.admin.post("/api/admin/tenants", json!({"slug": unique, "name": "A"})).await.is(201)["id"])
            }
            "member" => firm.hire(&unique, "USER").await.membership,
            "key" => text(&firm.admin.send("POST", "/api/a/api-keys", KEY).await.is(201)["id"]),
            "notification" => {
                let user = text(&owner.get("/api/auth/me").await.ok()["id"]);
                send_notice(self.world, firm, &[Recipient::named(&user)], "A").await;
                text(&owner.get("/api/a/notifications").await.ok()["content"][0]["id"])
            }
            "session" => {
                let tokens = self.world.login(&text(&owner.get("/api/auth/me").await.ok()["email"])).await;
                text(&owner.with_token(&tokens["accessToken"]).get("/api/auth/me/session").await.ok()["id"])
            }
            "link" => {
                let invited = json!({"email": format!("{unique}@example.com"), "role": "USER", "firstName": "A"});
                firm.admin.post("/api/a/members", invited).await.is(201);
                mailed_tokens(self.world).await.remove(0)
            }
            "definition" => "shared".into(),
            "version" => "shared:1".into(),
            "instance" => firm.start("shared", json!({})).await,
            "wait" => text(&firm.waits(&made["instance"]).await[0]["id"]),
            "task" => text(&firm.tasks(&firm.start("shared", json!({})).await).await[0]["id"]),
            "colleague" => "user@example.com".into(),
            "one" => "1".into(),
            "form" => {
                firm.form("shared", &unique, json!({"fields": []})).await;
                unique
            }
            "form_version" => text(
                &firm.admin.get(&format!("/api/a/definitions/shared/forms/{}", made["form"])).await.ok()["versionId"],
            ),
            "attachment" => {
                // A key that only reads can send none, but sees those of others as a manager does.
                let own = owner.upload("/api/a/attachments", "a").await;
                let sent = if own.status == 201 { own } else { firm.admin.upload("/api/a/attachments", "a").await };
                text(&sent.is(201)["id"])
            }
            "bot_with_form" => {
                firm.bot(&unique).await;
                firm.admin.send("PUT", &format!("/api/a/bots/{unique}/forms"), SCHEMA).await.ok();
                unique
            }
            "failed_job" => {
                let wait = firm.waits(&firm.start("filing", json!({"number": 1})).await).await[0].take();
                firm.admin.post(&format!("/api/a/bot-runs/{}/cancel", text(&wait["runId"])), json!({})).await.ok();
                self.world.settle().await;
                text(&wait["id"])
            }
            "message" => {
                let receive = format!(r#"<receiveTask id="wait" messageRef="{unique}"/>"#);
                firm.launch(process("waiting", &receive, &["start wait end"]), json!({})).await;
                unique
            }
            "mapping" => {
                firm.admin.json("PUT", &format!("/api/a/connectors/mappings/{unique}"), json!({"bot": "a"})).await.ok();
                unique
            }
            "decision" => {
                firm.admin.upload("/api/a/decisions", dmn(&discount(&unique))).await.is(201);
                unique
            }
            "first" => "1".into(),
            "dmn_template" => {
                firm.admin
                    .send("POST", "/api/admin/dmn-templates", DMN_TEMPLATE.replace("{unique}", &unique))
                    .await
                    .is(201);
                unique
            }
            "bot" => "fiscal".into(),
            "bot_instance" => {
                self.bot.poll(json!({"agent": {"instance_id": "one"}, "tasks": []})).await;
                "one".into()
            }
            "run" => text(&self.bot.post("/v1/runs", json!({})).await.is(201)["id"]),
            "other_bot" => {
                firm.bot(&unique).await;
                unique
            }
            "schedule" => text(&firm.admin.send("POST", "/api/a/bots/fiscal/schedules", SCHEDULE).await.is(201)["id"]),
            "ended_run" => {
                let run = firm.queue("fiscal", json!({})).await;
                text(&firm.admin.post(&format!("/api/a/bot-runs/{run}/cancel"), json!({})).await.ok()["id"])
            }
            "screenshot" => text(
                &self.bot.send("POST", &format!("/v1/runs/{}/attachments", made["run"]), SCREENSHOT).await.ok()["id"],
            ),
            "run_with_file" => {
                let file = firm.admin.send("POST", "/api/a/bots/fiscal/files", FILE).await.is(201)["file"].take();
                firm.queue("fiscal", json!({"params": {"file": file}})).await
            }
            "file" => text(&firm.run(&made["run_with_file"]).await["params"]["file"]["id"]),
            "issue" | "transaction" | "monitor" => {
                self.bot.send("POST", "/v1/ingest", ENVELOPE.replace("{unique}", &unique)).await.is(202);
                self.world.settle().await;
                text(&firm.admin.get(&format!("/api/a/{name}s")).await.ok()["content"][0]["id"])
            }
            other => panic!("no fixture is named {other}"),
        }
    }
}

impl Request {
    pub async fn send(self, client: &Client) -> Answer {
        let (method, path) = self.operation.split_once(' ').unwrap();
        match self.body.as_str() {
            "<decision>" => client.upload(path, dmn(&discount("discount"))).await,
            "<model>" => client.upload(path, approval("")).await,
            _ => client.send(method, path, self.body).await,
        }
    }
}
