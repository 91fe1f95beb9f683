//! Whatever goes wrong with the bots of the other flows, a manager is notified of it exactly once.

use crate::support::{Firm, World};

const MANAGER: &str = "watcher";

pub async fn hire_manager(firm: &Firm<'_>) {
    firm.hire(MANAGER, "MANAGER").await;
}

pub async fn check(world: &World, firm: &Firm<'_>) {
    let manager = world.enter(&format!("{MANAGER}@example.com"), firm.slug).await;
    let events = manager.all("/api/a/events").await.len();
    assert!(events > 0, "nothing went wrong, so nothing was tried");
    assert_eq!(manager.all("/api/a/notifications").await.len(), events);
}
