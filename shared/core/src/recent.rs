use std::time::Duration;

use jiff::Timestamp;
use quick_cache::sync::Cache;

use crate::later;

/// Half of the 60 s within which the contracts want a revoked credential to stop working.
const TRUSTED_FOR: Duration = Duration::from_secs(30);
const MOST_CREDENTIALS: usize = 4_096;

/// Credentials that were checked against the store a moment ago, and whom each one names.
pub struct RecentCredentials<Who>(Cache<String, (Who, Timestamp)>);

impl<Who: Clone> Default for RecentCredentials<Who> {
    fn default() -> Self {
        Self(Cache::new(MOST_CREDENTIALS))
    }
}

impl<Who: Clone> RecentCredentials<Who> {
    pub fn get(&self, credential: &str, now: Timestamp) -> Option<Who> {
        self.0.get(credential).filter(|(_, until)| now < *until).map(|(who, _)| who)
    }

    pub fn forget_all(&self) {
        self.0.clear();
    }

    /// `checked` is when the check began, and `expires` when the credential itself ends.
    pub fn put(&self, credential: &str, who: Who, checked: Timestamp, expires: Timestamp) {
        self.0.insert(credential.to_owned(), (who, later(checked, TRUSTED_FOR).min(expires)));
    }
}
