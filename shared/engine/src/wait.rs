//! What an instance waits for besides people.

use std::sync::Arc;

use jiff::Timestamp;

use crate::TokenId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wait {
    /// A cycle gets a new id each time it re-arms, so a duplicate wake-up finds nothing.
    pub id: TokenId,
    pub activity_id: Arc<str>,
    pub kind: WaitKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WaitKind {
    Timer { due: Timestamp },
    Bot,
}
