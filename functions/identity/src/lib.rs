//! Who people are: accounts, tenants and their members, and signing in.

mod authenticator;
mod directory;
mod keys;
mod listing;
mod members;
mod notifications;
mod passwords;
mod post;
mod sessions;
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
pub use tenants::NewTenant;
pub use tokens::Tokens;
pub use users::NewUser;

use crate::keys::Keys;
use crate::members::Members;
use crate::notifications::Notifications;
use crate::passwords::Passwords;
use crate::sessions::Sessions;
use crate::tenants::Tenants;
use crate::users::Users;

pub struct Identity {
    pub users: Users,
    pub tenants: Tenants,
    pub sessions: Sessions,
    members: Members,
    keys: Keys,
    notifications: Notifications,
}

type Group = State<Arc<Identity>>;

impl Identity {
    pub fn new(storage: &Storage, authenticator: &Arc<Authenticator>) -> Self {
        let passwords = Passwords::default();
        Self {
            users: Users::new(storage.platform(), passwords.clone()),
            tenants: Tenants::new(storage.platform(), authenticator.clone()),
            members: Members::new(storage.platform(), authenticator.clone()),
            keys: Keys::new(storage.platform(), authenticator.clone()),
            notifications: Notifications::new(storage.clone()),
            sessions: Sessions::new(storage.platform(), authenticator.tokens.clone(), passwords),
        }
    }

    pub fn routes() -> OpenApiRouter<Arc<Self>> {
        tagged("sessions", sessions::routes())
            .merge(tagged("users", users::routes()))
            .merge(tagged("tenants", tenants::routes()))
            .merge(tagged("members", members::routes()))
            .merge(tagged("api-keys", keys::routes()))
            .merge(tagged("notifications", notifications::routes()))
    }

    pub fn work(workers: Workers, storage: &Storage, post: Post) -> Workers {
        workers.on_with(&Arc::new(storage.platform()), notifications::deliver).on_with(&post.mailer, mail::send_queued)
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
            .knowing::<sessions::SuperAdminVisit>()
    }
}
