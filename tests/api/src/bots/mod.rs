mod fleet;
mod forms;
mod items;
mod polling;
mod reports;
mod schedules;
mod screenshots;
mod terms;

use crate::support::{Client, Firm, Value, World};

/// A tenant with the bot `fiscal`, and a client that is one of its agents.
async fn firm_and_agent(world: &World) -> (Firm<'_>, Client) {
    let firm = world.firm().await;
    let agent = firm.bot("fiscal").await;
    (firm, agent)
}

/// The tenant's domain events, oldest first.
async fn events(firm: &Firm<'_>) -> Value {
    firm.admin.get("/api/a/events?sort=timestamp,asc").await.ok()["content"].take()
}
