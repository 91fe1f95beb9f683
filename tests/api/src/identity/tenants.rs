use crate::support::{MINUTE, World, assert_has, column, json};

async fn a_suspended_tenant_shuts_out_members_keys_and_bots_until_it_is_reactivated(world: &World) {
    let firm = world.firm().await;
    let (ana, key, bot) = (firm.hire("ana", "ADMIN").await, firm.key(json!({})).await.client, firm.bot("fiscal").await);
    let statuses = async || {
        world.clock.advance(MINUTE / 2);
        let polled = bot.post("/v1/tasks/poll", json!({})).await;
        [ana.get("/api/a/bots").await, key.get("/api/a/bots").await, polled].map(|answer| answer.status)
    };
    let switch = async |way| firm.admin.patch(&format!("/api/admin/tenants/{}/{way}", firm.id), json!({})).await.ok();
    assert_eq!(statuses().await, [200; 3]);
    assert_eq!(switch("suspend").await["status"], "SUSPENDED");
    assert_eq!(statuses().await, [401; 3]);
    let outside = world.anyone.with_token(&world.login("ana@example.com").await["accessToken"]);
    outside.post("/api/auth/select-tenant", json!({"tenantSlug": "acme"})).await.fails(403, "tenant_suspended");
    firm.admin.get("/api/a/bots").await.ok();
    assert_eq!(switch("reactivate").await["status"], "ACTIVE");
    assert_eq!(statuses().await, [200; 3]);
}

async fn tenants_are_renamed_searched_and_sorted(world: &World) {
    let firm = world.firm().await;
    let (root, path) = (&firm.admin, format!("/api/admin/tenants/{}", firm.id));
    for (slug, name) in [("zeta", "Beta Contábil"), ("m", "alfa CONTÁBIL")] {
        root.post("/api/admin/tenants", json!({"slug": slug, "name": name})).await.is(201);
    }
    root.json("PUT", &path, json!({"slug": "acme", "name": "Gama"})).await.ok();
    root.json("PUT", &path, json!({"timezone": "America/Manaus"})).await.ok();
    root.json("PUT", &path, json!({"slug": "other"})).await.fails(400, "validation_failed");
    assert_has(&root.get(&path).await.ok(), json!({"slug": "acme", "name": "Gama", "timezone": "America/Manaus"}));
    let slugs = async |query: &str| column(&root.get(&format!("/api/admin/tenants?{query}")).await.ok(), "slug");
    assert_eq!(slugs("sort=name").await, json!(["m", "zeta", "acme"]));
    assert_eq!(slugs("sort=slug,desc&size=2&page=1").await, json!(["acme"]));
    assert_eq!(slugs("search=cont%C3%A1bil").await, json!(["m", "zeta"]));
    assert!(root.get("/api/admin/tenants?sort=id").await.fails(400, "validation_failed").contains("name, slug"));
}

on_both_stores!(
    a_suspended_tenant_shuts_out_members_keys_and_bots_until_it_is_reactivated,
    tenants_are_renamed_searched_and_sorted,
);
