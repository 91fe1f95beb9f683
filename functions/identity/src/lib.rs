//! Who people are: accounts, tenants and their members, signing in, API keys, notifications and the audit log.

mod attempts;
mod audit_log;
mod authenticator;
mod directory;
mod keys;
mod listing;
mod members;
mod notifications;
mod passwords;
mod post;
mod profile;
mod recovery;
mod sessions;
mod sso;
mod tenants;
mod tokens;
mod users;

use std::sync::Arc;

pub use authenticator::Authenticator;
pub use directory::Directory;
use esteira_http::openapi::tagged;
use esteira_http::{OpenApiRouter, State};
use esteira_outbound::mail;
use esteira_store::work::Workers;
use esteira_store::{Audit, Storage};
pub use post::Post;
pub use sessions::{Login, TenantChoice};
pub use sso::Provider;
pub use tenants::NewTenant;
pub use tokens::Tokens;
pub use users::NewUser;

use crate::keys::Keys;
use crate::members::Members;
use crate::notifications::Notifications;
use crate::passwords::Passwords;
use crate::profile::Profile;
use crate::recovery::Recovery;
use crate::sessions::{PasswordCheck, Sessions};
use crate::sso::Sso;
use crate::tenants::Tenants;
use crate::users::Users;

pub struct Identity {
    pub users: Arc<Users>,
    pub tenants: Tenants,
    pub sessions: Arc<Sessions>,
    profile: Profile,
    recovery: Recovery,
    sso: Sso,
    members: Members,
    keys: Keys,
    notifications: Notifications,
    storage: Storage,
}

type Group = State<Arc<Identity>>;

impl Identity {
    pub fn new(storage: &Storage, authenticator: &Arc<Authenticator>, provider: Option<Provider>) -> Self {
        let (platform, passwords) = (|| storage.platform(), Passwords::default());
        let check = PasswordCheck { platform: platform(), passwords: passwords.clone() };
        let sessions = Arc::new(Sessions::new(platform(), authenticator.tokens.clone(), check));
        let users = Arc::new(Users::new(platform(), passwords.clone(), authenticator.clone()));
        Self {
            profile: Profile { platform: platform(), users: users.clone(), sessions: sessions.clone() },
            recovery: Recovery { platform: platform(), users: users.clone(), passwords },
            sso: Sso { platform: platform(), sessions: sessions.clone(), provider },
            tenants: Tenants::new(platform(), authenticator.clone()),
            members: Members::new(platform(), authenticator.clone()),
            keys: Keys::new(platform(), authenticator.clone()),
            notifications: Notifications::new(storage.clone()),
            storage: storage.clone(),
            users,
            sessions,
        }
    }

    pub fn routes() -> OpenApiRouter<Arc<Self>> {
        tagged("sessions", sessions::routes())
            .merge(tagged("sessions", sso::routes()))
            .merge(tagged("own account", profile::routes().merge(recovery::routes())))
            .merge(tagged("users", users::routes()))
            .merge(tagged("tenants", tenants::routes()))
            .merge(tagged("members", members::routes()))
            .merge(tagged("api-keys", keys::routes()))
            .merge(tagged("notifications", notifications::routes()))
            .merge(tagged("audit log", audit_log::routes()))
    }

    pub fn work(workers: Workers, storage: &Storage, post: Post) -> Workers {
        workers
            .on_with(&Arc::new(storage.platform()), notifications::deliver)
            .on_with(&post.mailer, mail::send_queued)
            .on_with(&Arc::new(post), recovery::mail_link)
    }

    pub fn records(audit: Audit) -> Audit {
        audit
            .knowing::<users::User>()
            .knowing::<users::EmailClaim>()
            .knowing::<users::FirstAdmin>()
            .knowing::<tenants::Tenant>()
            .knowing::<tenants::SlugClaim>()
            .knowing::<members::Membership>()
            .knowing::<keys::ApiKey>()
            .knowing::<notifications::Notification>()
            .knowing::<notifications::Preferences>()
            .knowing::<sessions::Session>()
            .knowing::<sessions::SessionRoll>()
            .knowing::<recovery::PasswordLink>()
            .knowing::<sessions::SuperAdminVisit>()
    }
}
