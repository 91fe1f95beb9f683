use std::collections::BTreeMap;

use esteira_core::UserId;
use esteira_core::patch::set;
use esteira_events::NoticeKind;
use esteira_store::Record;
use garde::Validate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Channels {
    pub in_app: bool,
    pub email: bool,
}

/// By type of notification.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct ChannelsByType(BTreeMap<NoticeKind, Channels>);

/// A channel that is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChannelsChange {
    in_app: Option<bool>,
    email: Option<bool>,
}

/// By type of notification.
#[derive(Deserialize, Validate, ToSchema)]
pub struct PreferencesChange(#[garde(skip)] BTreeMap<NoticeKind, ChannelsChange>);

impl ChannelsByType {
    pub fn apply(&mut self, change: &PreferencesChange) {
        for (kind, change) in &change.0 {
            let mut channels = self.of(*kind);
            set(&mut channels.in_app, &change.in_app);
            set(&mut channels.email, &change.email);
            self.0.insert(*kind, channels);
        }
    }

    pub fn of(&self, kind: NoticeKind) -> Channels {
        self.0.get(&kind).copied().unwrap_or(Channels { in_app: true, email: kind.is_mailed_by_default() })
    }

    pub fn with_defaults(&self) -> Self {
        Self(NoticeKind::ALL.iter().map(|kind| (*kind, self.of(*kind))).collect())
    }
}

/// What one member has chosen in one tenant.
#[derive(Serialize, Deserialize)]
pub struct Preferences {
    pub user: UserId,
    pub chosen: ChannelsByType,
}

impl Record for Preferences {
    const KIND: &'static str = "notification-preferences";
    type Id = UserId;

    fn id(&self) -> UserId {
        self.user
    }
}
