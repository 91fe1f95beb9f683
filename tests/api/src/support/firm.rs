use serde_json::{Value, json};

use super::{ADMIN_EMAIL, Client, PASSWORD, World, column, text};

/// A tenant, and short ways to do what most tests need in it.
pub struct Firm<'a> {
    world: &'a World,
    pub id: String,
    pub slug: &'static str,
    /// The super admin, with this tenant selected.
    pub admin: Client,
}

pub struct Person {
    pub id: String,
    pub membership: String,
    pub client: Client,
}

pub struct Key {
    pub id: String,
    pub client: Client,
}

impl std::ops::Deref for Person {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl<'a> Firm<'a> {
    pub async fn new(world: &'a World, slug: &'static str) -> Self {
        let tenant = world.root().await.post("/api/admin/tenants", json!({"slug": slug, "name": slug})).await.is(201);
        Self { world, id: text(&tenant["id"]), slug, admin: world.enter(ADMIN_EMAIL, slug).await }
    }

    /// Let time pass, beyond the life of a token too.
    pub async fn pass(&mut self, time: std::time::Duration) {
        self.world.pass(time).await;
        self.admin = self.world.enter(ADMIN_EMAIL, self.slug).await;
    }

    /// A new member, whose address is `<name>@example.com`.
    pub async fn hire(&self, name: &str, role: &str) -> Person {
        let email = format!("{name}@example.com");
        let user = json!({"email": email, "password": PASSWORD, "firstName": name});
        let id = text(&self.admin.post("/api/admin/users", user).await.is(201)["id"]);
        let members = format!("/api/admin/tenants/{}/members", self.id);
        let membership = text(&self.admin.post(&members, json!({"userId": id, "role": role})).await.is(201)["id"]);
        Person { id, membership, client: self.world.enter(&email, self.slug).await }
    }

    /// A new user with the process role `fiscal`.
    pub async fn clerk(&self, name: &str) -> Person {
        let person = self.hire(name, "USER").await;
        self.change(&person, json!({"processRoles": ["fiscal"]})).await;
        person
    }

    /// Change a member's role, clearance or process roles.
    pub async fn change(&self, person: &Person, change: Value) -> Value {
        self.admin.patch(&format!("/api/a/members/{}", person.membership), change).await.ok()
    }

    /// A new API key. It has both scopes and no limit, unless `terms` say otherwise.
    pub async fn key(&self, terms: Value) -> Key {
        let mut new = json!({"name": "ERP", "scopes": ["read", "write"], "rateLimitPerMinute": 0});
        new.as_object_mut().unwrap().extend(terms.as_object().unwrap().clone());
        let made = self.admin.post("/api/a/api-keys", new).await.is(201);
        Key { id: text(&made["id"]), client: self.world.anyone.with_header("x-api-key", &text(&made["key"])) }
    }

    pub async fn deploy(&self, model: impl AsRef<[u8]>) -> Value {
        self.admin.upload("/api/a/definitions/deploy", model).await.ok()
    }

    pub async fn configure(&self, process: &str, change: Value) -> super::Answer {
        self.admin.json("PUT", &format!("/api/a/definitions/{process}/config"), change).await
    }

    /// Create a form and publish it. The answer is its version's id.
    pub async fn form(&self, process: &str, key: &str, schema: Value) -> String {
        let forms = format!("/api/a/definitions/{process}/forms");
        self.admin.post(&forms, json!({"key": key, "name": key, "schema": schema})).await.is(201);
        text(&self.admin.post(&format!("{forms}/{key}/publish"), json!({"version": 1})).await.ok()["versionId"])
    }

    /// The new instance's id.
    pub async fn start(&self, key: &str, variables: Value) -> String {
        text(
            &self.admin.post("/api/a/instances", json!({"definitionKey": key, "variables": variables})).await.is(201)["id"],
        )
    }

    /// Deploy a model and start it.
    pub async fn launch(&self, model: impl AsRef<[u8]>, variables: Value) -> String {
        self.start(&text(&self.deploy(model).await["key"]), variables).await
    }

    pub async fn instance(&self, id: &str) -> Value {
        self.admin.get(&format!("/api/a/instances/{id}")).await.ok()
    }

    pub async fn tasks(&self, instance: &str) -> Value {
        self.admin.get(&format!("/api/a/tasks?size=200&processInstanceId={instance}")).await.ok()
    }

    pub async fn task_keys(&self, instance: &str) -> Value {
        column(&self.tasks(instance).await, "taskDefinitionKey")
    }

    /// The path of an instance's newest open task.
    pub async fn task_path(&self, instance: &str) -> String {
        format!("/api/a/tasks/{}", text(&self.tasks(instance).await[0]["id"]))
    }

    pub async fn complete(&self, instance: &str, variables: Value) -> Value {
        self.admin
            .post(&format!("{}/complete", self.task_path(instance).await), json!({"variables": variables}))
            .await
            .ok()
    }

    pub async fn waits(&self, instance: &str) -> Value {
        self.admin.get(&format!("/api/a/instances/{instance}/waits")).await.ok()
    }

    /// Each wait as `TYPE:activity`.
    pub async fn awaited(&self, instance: &str) -> Vec<String> {
        let name = |wait: &Value| format!("{}:{}", text(&wait["type"]), text(&wait["activityId"]));
        self.waits(instance).await.as_array().unwrap().iter().map(name).collect()
    }

    pub async fn trigger(&self, instance: &str, wait: &Value, variables: Value) -> super::Answer {
        let path = format!("/api/a/instances/{instance}/waits/{}/trigger", text(&wait["id"]));
        self.admin.post(&path, json!({"variables": variables})).await
    }

    pub async fn failed_jobs(&self) -> Value {
        self.admin.get("/api/a/instances/failed-jobs").await.ok()
    }

    pub async fn activities(&self, instance: &str) -> Value {
        self.admin.get(&format!("/api/a/history/instances/{instance}/activities")).await.ok()
    }

    /// A new bot, and a client with its secret.
    pub async fn bot(&self, key: &str) -> Client {
        self.world
            .anyone
            .with_token(&self.admin.post("/api/a/bots", json!({"key": key, "name": key})).await.is(201)["secret"])
    }

    /// The new run's id.
    pub async fn queue(&self, bot: &str, run: Value) -> String {
        text(&self.admin.post(&format!("/api/a/bots/{bot}/runs"), run).await.is(201)["id"])
    }

    pub async fn run(&self, id: &str) -> Value {
        self.admin.get(&format!("/api/a/bot-runs/{id}")).await.ok()
    }
}

/// What an agent does, on the contract's routes.
impl Client {
    pub async fn poll(&self, body: Value) -> Value {
        self.post("/v1/tasks/poll", body).await.ok()["runs"].take()
    }

    /// The id of the run that a plain poll claims.
    pub async fn claim(&self) -> String {
        text(&self.poll(json!({})).await[0]["id"])
    }

    pub async fn report(&self, run: &str, status: &str) -> super::Answer {
        self.patch(&format!("/v1/tasks/runs/{run}"), json!({"status": status})).await
    }
}
