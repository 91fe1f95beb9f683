//! Who may call each operation. A `{name}` in a path or a body is made by `fixtures`.

use Who::*;

#[derive(Clone, Copy)]
pub enum Who {
    Anyone,
    /// Anyone, who is told 409 here since there is no provider. `tests/clients` has one.
    AnyoneOnceSetUp,
    SignedIn,
    /// Members and keys.
    Members,
    /// Members, but no key.
    People,
    Modelers,
    Managers,
    Admins,
    SuperAdmins,
    Bots,
}

const REPORT: &str = r#"{"status": "succeeded"}"#;
const ITEMS: &str = r#"{"items": [{"id": "1", "seq": 0, "status": "succeeded"}]}"#;
/// One item of each kind that the app lists.
pub const ENVELOPE: &str = r#"{"sdk": {"name": "a", "version": "1"}, "sent_at": "2027-01-15T08:00:00Z", "items": [
    {"type": "event", "payload": {"event_id": "{unique}", "timestamp": "2027-01-15T08:00:00Z", "type": "error"}},
    {"type": "check_in", "payload": {"monitor": "{unique}", "timestamp": "2027-01-15T08:00:00Z", "status": "ok"}},
    {"type": "transaction", "payload": {"event_id": "{unique}", "name": "a", "status": "ok",
        "start_timestamp": "2027-01-15T08:00:00Z", "timestamp": "2027-01-15T08:00:00Z"}}]}"#;
const UPLOADED: &str = r#"{"status": "uploaded"}"#;
pub const SCREENSHOT: &str =
    r#"{"id": "0123456789abcdef0123456789abcdef", "content_type": "image/png", "size_bytes": 1}"#;
const SSO: &str =
    r#"{"flow": "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef", "state": "a", "code": "a"}"#;
pub const KEY: &str = r#"{"name": "ERP", "scopes": ["read"]}"#;
pub const DMN_TEMPLATE: &str =
    r#"{"key": "{unique}", "name": "A", "xml": "<definitions><decision id='{unique}'/></definitions>"}"#;
pub const SCHEDULE: &str = r#"{"cron": "@daily"}"#;
pub const FILE: &str = r#"{"name": "a.pdf", "size": 1, "contentType": "application/pdf"}"#;

/// How many of the table's last rows end sessions.
pub const SIGNING_OUT: usize = 3;

#[rustfmt::skip]
pub const TABLE: &[(&str, Who, &str)] = &[
    ("GET /v1/health", Anyone, ""),
    ("POST /api/auth/login", Anyone, r#"{"email": "user@example.com", "password": "correct horse"}"#),
    ("POST /api/auth/refresh", Anyone, r#"{"refreshToken": "{refresh}"}"#),
    ("POST /api/auth/select-tenant", SignedIn, r#"{"tenantSlug": "acme"}"#),
    ("POST /api/auth/select-platform", SuperAdmins, ""),
    ("POST /api/auth/password/forgot", Anyone, r#"{"email": "{unique}@example.com"}"#),
    ("POST /api/auth/password/reset", Anyone, r#"{"token": "{link}", "password": "12345678"}"#),
    ("GET /api/auth/sso", Anyone, ""),
    ("POST /api/auth/sso/start", AnyoneOnceSetUp, ""),
    ("POST /api/auth/sso/finish", AnyoneOnceSetUp, SSO),
    ("GET /api/auth/me", SignedIn, ""),
    ("PATCH /api/auth/me", SignedIn, r#"{"firstName": "A"}"#),
    ("GET /api/auth/me/session", SignedIn, ""),
    ("GET /api/auth/me/sessions", SignedIn, ""),
    ("DELETE /api/auth/me/sessions/{session}", SignedIn, ""),
    ("GET /api/auth/me/tenants", SignedIn, ""),

    ("GET /api/admin/users", SuperAdmins, ""),
    ("POST /api/admin/users", SuperAdmins, r#"{"email": "{unique}@example.com", "password": "12345678", "firstName": "A"}"#),
    ("GET /api/admin/users/{user}", SuperAdmins, ""),
    ("PUT /api/admin/users/{user}", SuperAdmins, r#"{"firstName": "B"}"#),
    ("DELETE /api/admin/users/{user}", SuperAdmins, ""),
    ("PUT /api/admin/users/{user}/password", SuperAdmins, r#"{"password": "12345678"}"#),
    ("GET /api/admin/audit-log", SuperAdmins, ""),
    ("GET /api/admin/tenants", SuperAdmins, ""),
    ("POST /api/admin/tenants", SuperAdmins, r#"{"slug": "{unique}", "name": "A"}"#),
    ("GET /api/admin/tenants/{tenant}/members", SuperAdmins, ""),
    ("POST /api/admin/tenants/{tenant}/members", SuperAdmins, r#"{"userId": "{user}", "role": "USER"}"#),
    ("PATCH /api/admin/tenants/{tenant}/members/{member}/role", SuperAdmins, r#"{"role": "MANAGER"}"#),
    ("DELETE /api/admin/tenants/{tenant}/members/{member}", SuperAdmins, ""),
    ("GET /api/admin/tenants/{tenant}", SuperAdmins, ""),
    ("PUT /api/admin/tenants/{tenant}", SuperAdmins, r#"{"name": "B"}"#),
    ("PATCH /api/admin/tenants/{other_tenant}/suspend", SuperAdmins, ""),
    ("PATCH /api/admin/tenants/{other_tenant}/reactivate", SuperAdmins, ""),

    ("GET /api/a/members", Managers, ""),
    ("POST /api/a/members", Admins, r#"{"email": "{unique}@example.com", "role": "USER", "firstName": "A"}"#),
    ("GET /api/a/audit-log", Admins, ""),
    ("PATCH /api/a/members/{member}", Admins, r#"{"processRoles": ["fiscal"]}"#),
    ("DELETE /api/a/members/{member}", Admins, ""),
    ("GET /api/a/process-roles", Members, ""),
    ("GET /api/a/api-keys", Admins, ""),
    ("POST /api/a/api-keys", Admins, KEY),
    ("PATCH /api/a/api-keys/{key}", Admins, KEY),
    ("POST /api/a/api-keys/{key}/rotate", Admins, ""),
    ("DELETE /api/a/api-keys/{key}", Admins, ""),
    ("GET /api/a/notifications", People, ""),
    ("POST /api/a/notifications/{notification}/read", People, ""),
    ("DELETE /api/a/notifications/{notification}", People, ""),
    ("POST /api/a/notifications/read-all", People, ""),
    ("GET /api/a/notifications/preferences", People, ""),
    ("PATCH /api/a/notifications/preferences", People, ""),

    ("POST /api/a/uploads", Members, r#"{"size": 10}"#),
    ("POST /api/a/definitions/deploy", Modelers, "<model>"),
    ("POST /api/a/definitions/validate", Modelers, "<model>"),
    ("GET /api/a/definitions", Members, ""),
    ("GET /api/a/definitions/{definition}", Members, ""),
    ("GET /api/a/definitions/{definition}/versions", Modelers, ""),
    ("POST /api/a/definitions/{definition}/versions/{version}/publish", Modelers, ""),
    ("GET /api/a/definitions/{definition}/versions/{version}/xml", Modelers, ""),

    ("GET /api/a/decisions", Modelers, ""),
    ("POST /api/a/decisions", Modelers, "<decision>"),
    ("GET /api/a/decisions/{decision}", Modelers, ""),
    ("PUT /api/a/decisions/{decision}", Modelers, r#"{"rules": []}"#),
    ("DELETE /api/a/decisions/{decision}", Modelers, ""),
    ("POST /api/a/decisions/{decision}/evaluate", Members, r#"{"inputs": {"total": 1}}"#),
    ("GET /api/a/decisions/{decision}/xml", Modelers, ""),
    ("GET /api/a/decisions/{decision}/versions", Modelers, ""),
    ("GET /api/a/decisions/{decision}/versions/{first}/xml", Modelers, ""),
    ("GET /api/a/decision-templates", Modelers, ""),
    ("POST /api/a/decisions/from-template/{dmn_template}", Modelers, ""),
    ("GET /api/admin/dmn-templates", SuperAdmins, ""),
    ("POST /api/admin/dmn-templates", SuperAdmins, DMN_TEMPLATE),
    ("GET /api/admin/dmn-templates/{dmn_template}", SuperAdmins, ""),
    ("PUT /api/admin/dmn-templates/{dmn_template}", SuperAdmins, ""),
    ("DELETE /api/admin/dmn-templates/{dmn_template}", SuperAdmins, ""),

    ("POST /api/a/instances", Members, r#"{"definitionKey": "{definition}"}"#),
    ("GET /api/a/instances", Members, ""),
    ("GET /api/a/instances/{instance}", Members, ""),
    ("DELETE /api/a/instances/{instance}", Managers, ""),
    ("GET /api/a/instances/{instance}/waits", Members, ""),
    ("POST /api/a/instances/{instance}/waits/{wait}/trigger", Managers, ""),
    ("GET /api/a/instances/failed-jobs", Managers, ""),
    ("POST /api/a/instances/failed-jobs/{failed_job}/retry", Managers, ""),
    ("POST /api/a/instances/failed-jobs/{failed_job}/deadletter", Managers, ""),
    ("POST /api/a/messages", Managers, r#"{"name": "{message}"}"#),
    ("POST /api/a/signals", Managers, r#"{"name": "a"}"#),
    ("GET /api/a/connectors", Members, ""),
    ("GET /api/a/connectors/mappings", Modelers, ""),
    ("PUT /api/a/connectors/mappings/{unique}", Modelers, r#"{"bot": "fiscal"}"#),
    ("DELETE /api/a/connectors/mappings/{mapping}", Modelers, ""),
    ("GET /api/a/history/instances", Members, ""),
    ("GET /api/a/history/instances/{instance}", Members, ""),
    ("GET /api/a/history/instances/{instance}/activities", Members, ""),
    ("GET /api/a/history/instances/{instance}/decisions", Members, ""),
    ("GET /api/a/tasks", Members, ""),
    ("GET /api/a/tasks/{task}", People, ""),
    ("POST /api/a/tasks/{task}/claim", People, ""),
    ("POST /api/a/tasks/{task}/complete", People, ""),

    ("GET /api/a/bots", Managers, ""),
    ("POST /api/a/bots", Admins, r#"{"key": "{unique}", "name": "A"}"#),
    ("GET /api/a/bots/{bot}", Managers, ""),
    ("PATCH /api/a/bots/{bot}", Admins, r#"{"name": "B"}"#),
    ("POST /api/a/bots/{other_bot}/secret", Admins, ""),
    ("GET /api/a/bots/{bot}/schedules", Managers, ""),
    ("POST /api/a/bots/{bot}/schedules", Managers, SCHEDULE),
    ("PUT /api/a/bots/{bot}/schedules/{schedule}", Managers, SCHEDULE),
    ("DELETE /api/a/bots/{bot}/schedules/{schedule}", Managers, ""),
    ("POST /api/a/bots/{bot}/files", Managers, FILE),
    ("GET /api/a/bots/{bot}/instances", Managers, ""),
    ("GET /api/a/bots/{bot}/tasks", Managers, ""),
    ("GET /api/a/bots/{bot}/instances/{bot_instance}/machine", Managers, ""),
    ("GET /api/a/bots/{bot}/runs", Managers, ""),
    ("POST /api/a/bots/{bot}/runs", Managers, ""),
    ("GET /api/a/bot-runs/{run}", Managers, ""),
    ("GET /api/a/bot-runs/{run}/logs", Managers, ""),
    ("GET /api/a/bot-runs/{run}/items", Managers, ""),
    ("GET /api/a/bot-runs/{run}/items/export", Managers, ""),
    ("GET /api/a/bot-runs/{run}/attachments", Managers, ""),
    ("POST /api/a/bot-runs/{ended_run}/retry", Managers, ""),
    ("POST /api/a/bot-runs/{run}/cancel", Managers, ""),
    ("GET /api/a/events", Managers, ""),

    ("GET /api/a/issues", Managers, ""),
    ("GET /api/a/issues/{issue}", Managers, ""),
    ("PATCH /api/a/issues/{issue}", Managers, r#"{"status": "resolved"}"#),
    ("GET /api/a/issues/{issue}/events", Managers, ""),
    ("GET /api/a/issues/{issue}/series", Managers, ""),
    ("GET /api/a/transactions", Managers, ""),
    ("GET /api/a/transactions/{transaction}", Managers, ""),
    ("GET /api/a/transactions/{transaction}/samples", Managers, ""),
    ("GET /api/a/transactions/{transaction}/series", Managers, ""),
    ("GET /api/a/monitors", Managers, ""),
    ("GET /api/a/monitors/{monitor}", Managers, ""),
    ("GET /api/a/monitors/{monitor}/check-ins", Managers, ""),
    ("DELETE /api/a/monitors/{monitor}", Managers, ""),

    ("POST /v1/ingest", Bots, ENVELOPE),
    ("POST /v1/tasks/poll", Bots, ""),
    ("POST /v1/tasks/runs", Bots, ""),
    ("PATCH /v1/tasks/runs/{run}", Bots, REPORT),
    ("POST /v1/tasks/runs/{run}/items", Bots, ITEMS),
    ("POST /v1/tasks/runs/{run}/attachments", Bots, SCREENSHOT),
    ("PATCH /v1/tasks/runs/{run}/attachments/{screenshot}", Bots, UPLOADED),
    ("POST /v1/runs/poll", Bots, ""),
    ("POST /v1/runs", Bots, ""),
    ("PATCH /v1/runs/{run}", Bots, REPORT),
    ("POST /v1/runs/{run}/items", Bots, ITEMS),
    ("POST /v1/runs/{run}/attachments", Bots, SCREENSHOT),
    ("PATCH /v1/runs/{run}/attachments/{screenshot}", Bots, UPLOADED),
    ("POST /v1/runs/{run_with_file}/files/{file}/download", Bots, ""),
    ("DELETE /v1/runs/{run_with_file}/files/{file}", Bots, ""),

    // Last, since these end the callers' sessions. Each is tried by callers who have just signed in.
    ("POST /api/auth/logout", SignedIn, ""),
    ("DELETE /api/auth/me/sessions", SignedIn, ""),
    ("PUT /api/auth/me/password", SignedIn, r#"{"currentPassword": "correct horse", "newPassword": "correct horse"}"#),
];
