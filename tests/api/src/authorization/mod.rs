//! Walks the OpenAPI document and tries every operation with no credential, each role, each key scope and another tenant's ids.

mod fixtures;
mod table;

use std::collections::BTreeSet;

use futures_util::future::join_all;

use self::fixtures::Fixtures;
use self::table::{SIGNING_OUT, TABLE, Who};
use crate::support::{Client, Firm, World, json};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Caller {
    Nobody,
    Forger,
    /// Signed in, with no tenant selected.
    Outside,
    User,
    Modeler,
    Manager,
    Admin,
    /// With the tenant selected.
    SuperAdmin,
    Bot,
    ForeignAdmin,
    ForeignBot,
    /// A manager's key with only this scope.
    ReadKey,
    WriteKey,
    /// These have both scopes.
    ModelerKey,
    ForeignKey,
    ForgedKey,
}

/// None when the caller is let in.
fn refusal(who: Who, caller: Caller, reads: bool, names_an_id: bool) -> Option<u16> {
    use Caller::*;
    let foreign = names_an_id.then_some(404);
    match (who, caller) {
        (Who::Anyone, _) | (Who::Bots, Bot) => None,
        (Who::AnyoneOnceSetUp, _) => Some(409),
        (Who::Bots, ForeignBot) => foreign,
        (Who::Bots, _) | (_, Nobody | Forger | Bot | ForeignBot | ForgedKey) => Some(401),
        (Who::SignedIn | Who::People | Who::ManagersInPerson, ReadKey | WriteKey | ModelerKey | ForeignKey) => {
            Some(403)
        }
        (_, ReadKey | WriteKey) if reads != (caller == ReadKey) => Some(403),
        (_, ReadKey | WriteKey) => refusal(who, Manager, reads, names_an_id),
        (_, ModelerKey) => refusal(who, Modeler, reads, names_an_id),
        (_, ForeignKey) => refusal(who, Manager, reads, names_an_id).or(foreign),
        (Who::SignedIn, _) | (_, SuperAdmin) => None,
        (Who::SuperAdmins, _) | (_, Outside) => Some(403),
        (_, ForeignAdmin) => foreign,
        (Who::ManagersInPerson, Manager) => None,
        (Who::Members | Who::People, _) | (_, Admin) | (Who::Modelers, Modeler) | (Who::Managers, Manager) => None,
        _ => Some(403),
    }
}

/// `METHOD /path` with the names of its parameters and its query left out.
fn shape(operation: &str) -> String {
    let path = operation.split('?').next().unwrap();
    path.split('/').map(|segment| if segment.starts_with('{') { "{}" } else { segment }).collect::<Vec<_>>().join("/")
}

#[test]
fn the_table_has_exactly_the_documented_operations() {
    let document = serde_json::to_value(esteira_app::openapi()).unwrap();
    let mut documented = BTreeSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        documented
            .extend(item.as_object().unwrap().keys().map(|method| shape(&format!("{} {path}", method.to_uppercase()))));
    }
    let listed: BTreeSet<_> = TABLE.iter().map(|(operation, ..)| shape(operation)).collect();
    assert_eq!(documented.symmetric_difference(&listed).collect::<Vec<_>>(), [""; 0]);
}

async fn callers(world: &World, fixtures: &Fixtures<'_>) -> Vec<(Caller, Client)> {
    let (firm, other) = (&fixtures.firm, Firm::new(world, "other").await);
    let mut callers = vec![
        (Caller::Nobody, world.anyone.clone()),
        (Caller::Forger, world.anyone.with_token(&format!("hb_{}", "0".repeat(64)).into())),
        (Caller::SuperAdmin, firm.admin.clone()),
        (Caller::Bot, fixtures.bot.clone()),
        (Caller::ForeignAdmin, other.hire("stranger", "ADMIN").await.client),
        (Caller::ForeignBot, other.bot("foreign").await),
        (Caller::ReadKey, firm.key(json!({"scopes": ["read"]})).await.client),
        (Caller::WriteKey, firm.key(json!({"scopes": ["write"]})).await.client),
        (Caller::ModelerKey, firm.key(json!({"role": "MODELER"})).await.client),
        (Caller::ForeignKey, other.key(json!({})).await.client),
        (Caller::ForgedKey, world.anyone.with_header("x-api-key", &format!("esk_{}_0", firm.key(json!({})).await.id))),
    ];
    for role in [Caller::User, Caller::Modeler, Caller::Manager, Caller::Admin] {
        let name = format!("{role:?}");
        callers.push((role, firm.hire(&name.to_lowercase(), &name.to_uppercase()).await.client));
    }
    callers.push((Caller::Outside, world.anyone.with_token(&world.login("admin@example.com").await["accessToken"])));
    // Each on a network of its own, since some requests are limited by that.
    callers
        .into_iter()
        .enumerate()
        .map(|(at, (caller, client))| (caller, client.from(&format!("10.0.0.{at}"))))
        .collect()
}

/// The address of a caller who is a person.
async fn email_of(client: &Client) -> Option<String> {
    client.get("/api/auth/me").await.json["email"].as_str().map(str::to_owned)
}

async fn every_operation_admits_and_refuses_whom_the_table_says(world: &World) {
    let fixtures = Fixtures::new(world).await;
    let (callers, mut wrong) = (callers(world, &fixtures).await, Vec::new());
    let emails = join_all(callers.iter().map(|(_, client)| email_of(client))).await;
    for (row, (operation, who, body)) in TABLE.iter().enumerate() {
        // A template belongs to no tenant.
        let names_an_id = operation.replace("{unique}", "").replace("{dmn_template}", "").contains('{')
            || ["{definition}", "{message}"].iter().any(|name| body.contains(name));
        // A refused request changes nothing, so those share their fixtures.
        let untouched = fixtures.fill(operation, body, &fixtures.firm.admin).await;
        for ((caller, client), email) in callers.iter().zip(&emails) {
            let client = &match email.as_ref().filter(|_| row >= TABLE.len() - SIGNING_OUT) {
                Some(email) => client.with_token(&world.login(email).await["accessToken"]),
                None => client.clone(),
            };
            let expected = match refusal(*who, *caller, operation.starts_with("GET"), names_an_id) {
                // A modeler sees only the instances that it takes part in, and a key is nobody's candidate.
                None if *caller == Caller::ModelerKey && operation.contains("{instance}") => Some(404),
                None if *caller == Caller::ForeignAdmin && body.contains("tenantSlug") => Some(403),
                None if *caller == Caller::ForeignAdmin && body.contains("{colleague}") => Some(400),
                expected => expected,
            };
            let request =
                if expected.is_some() { untouched.clone() } else { fixtures.fill(operation, body, client).await };
            let answer = request.send(client).await;
            if !expected.map_or((200..300).contains(&answer.status), |status| answer.status == status) {
                wrong.push(format!(
                    "{operation} as {caller:?}: expected {expected:?}, got {} {}",
                    answer.status, answer.json
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

on_both_stores!(every_operation_admits_and_refuses_whom_the_table_says);
