use esteira_core::rights::Person;
use esteira_core::{Error, Result, Valid};
use esteira_store::{Db, Page, PageRequest, Storage, Stored, retry, trail};

use super::preferences::{ChannelsByType, Preferences, PreferencesChange};
use super::records::{Notification, NotificationId, READ, UNREAD};

/// Each takes three of a commit's hundred writes.
const MARKED_A_COMMIT: usize = 30;

pub struct Notifications {
    storage: Storage,
}

impl Notifications {
    pub(crate) fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn list(&self, person: &Person, only_unread: bool, request: &PageRequest) -> Result<Page<Notification>> {
        let lists = [UNREAD.of(person.user), READ.of(person.user)];
        self.storage.tenant(person).page_of(if only_unread { &lists[..1] } else { &lists }, "createdAt", request).await
    }

    pub async fn mark_read(&self, person: &Person, id: NotificationId) -> Result<()> {
        let db = self.storage.tenant(person);
        own(&db, person, id).await?;
        mark(&db, &[id]).await
    }

    pub async fn mark_all_read(&self, person: &Person) -> Result<()> {
        let db = self.storage.tenant(person);
        for ids in db.all_rows(UNREAD.of(person.user)).await?.chunks(MARKED_A_COMMIT) {
            mark(&db, ids).await?;
        }
        Ok(())
    }

    pub async fn delete(&self, person: &Person, id: NotificationId) -> Result<()> {
        let db = self.storage.tenant(person);
        retry(|| async { db.delete(&own(&db, person, id).await?).await }).await
    }

    pub async fn preferences(&self, person: &Person) -> Result<ChannelsByType> {
        Ok(preferences_of(&self.storage.tenant(person), person).await?.chosen.with_defaults())
    }

    pub async fn choose(&self, person: &Person, choice: Valid<PreferencesChange>) -> Result<ChannelsByType> {
        let (db, choice) = (self.storage.tenant(person), choice.into_inner());
        retry(|| async {
            let mut preferences = preferences_of(&db, person).await?;
            preferences.chosen.apply(&choice);
            db.save(&preferences).await.map(|()| preferences.chosen.with_defaults())
        })
        .await
    }
}

async fn own(db: &Db, person: &Person, id: NotificationId) -> Result<Stored<Notification>> {
    let found = db.get::<Notification>(&id).await?.filter(|notification| notification.user_id == person.user);
    found.ok_or_else(|| Error::not_found("notification_not_found", "Notificação não encontrada."))
}

async fn mark(db: &Db, ids: &[NotificationId]) -> Result<()> {
    trail::omit();
    retry(|| async {
        let mut tx = db.tx();
        for mut unread in
            db.get_many::<Notification>(ids).await?.into_iter().flatten().filter(|it| it.read_at.is_none())
        {
            unread.read_at = Some(db.now());
            tx.save(&unread);
        }
        tx.commit().await
    })
    .await
}

async fn preferences_of(db: &Db, person: &Person) -> Result<Stored<Preferences>> {
    let unchosen = || db.draft(Preferences { user: person.user, chosen: ChannelsByType::default() });
    Ok(db.get(&person.user).await?.unwrap_or_else(unchosen))
}
