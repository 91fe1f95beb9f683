//! Invoices that come as files with no idempotency key, and two clerks of one process role who race to approve them.

use esteira_core::random;
use futures_util::future::join_all;
use tokio::time::sleep;

use super::TICK;
use super::cluster::Cluster;
use crate::support::models::approval;
use crate::support::{Client, Firm, Value, World, json, text};

const INVOICES: usize = 5;

pub struct Approvals<'a> {
    firm: Firm<'a>,
    clerks: [Client; 2],
    files: Vec<Value>,
}

impl<'a> Approvals<'a> {
    pub async fn new(world: &'a World) -> Self {
        let firm = Firm::new(world, "approvals").await;
        firm.deploy(approval(r#"flowable:candidateGroups="fiscal" flowable:formKey="check""#)).await;
        firm.form("approval", "check", json!({"fields": [{"key": "ok", "type": "boolean", "required": true}]})).await;
        let (clerks, mut files) = ([firm.clerk("ana").await.client, firm.clerk("bia").await.client], Vec::new());
        for clerk in &clerks {
            let unmailed = json!({"TASK_OFFERED": {"inApp": true, "email": false}});
            clerk.patch("/api/a/notifications/preferences", unmailed).await.ok();
        }
        for _ in 0..INVOICES {
            files.push(firm.admin.upload("/api/a/attachments", "%PDF").await.is(201)["id"].take());
        }
        Self { firm, clerks, files }
    }

    pub async fn play(&self, cluster: &Cluster) {
        let approve = async |file: &Value| {
            sleep(TICK * random::below(80) as u32).await;
            let start = json!({"definitionKey": "approval", "businessKey": file, "attachmentIds": [file]});
            let started = cluster.insist(&self.firm.admin, "POST", "/api/a/instances", start).await;
            assert!([201, 409].contains(&started.status), "{}", started.json);
            let inbox = format!("/api/a/tasks?businessKey={}", text(file));
            let task = cluster.insist(&self.clerks[0], "GET", &inbox, json!({})).await.ok()[0].take();
            assert!(task["formVersionId"].is_string(), "{task}");
            let path = format!("/api/a/tasks/{}/complete", text(&task["id"]));
            let complete = |clerk| cluster.insist(clerk, "POST", &path, json!({"variables": {"ok": true}}));
            let statuses: Vec<_> =
                join_all(self.clerks.iter().map(complete)).await.iter().map(|it| it.status).collect();
            assert!(matches!(statuses[..], [200 | 404, 404] | [404, 200]), "{statuses:?}");
        };
        join_all(self.files.iter().map(approve)).await;
    }

    /// It also deletes the files, whose bytes must then go.
    pub async fn check(&self) {
        let admin = &self.firm.admin;
        assert_eq!(admin.all("/api/a/instances").await, [Value::Null; 0]);
        assert_eq!(admin.all("/api/a/history/instances").await.len(), INVOICES);
        for clerk in &self.clerks {
            assert_eq!(clerk.get("/api/a/tasks/completed").await.ok().as_array().unwrap().len(), INVOICES);
            assert_eq!(clerk.all("/api/a/notifications").await.len(), INVOICES);
        }
        for file in &self.files {
            let path = format!("/api/a/attachments/{}", text(file));
            let instance = text(&admin.get(&path).await.ok()["processInstanceId"]);
            assert_eq!(self.firm.instance(&instance).await["businessKey"], *file);
            admin.delete(&path).await.is(204);
        }
    }
}
