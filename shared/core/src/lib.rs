//! What every other crate shares: ids, the clock, the error type, validation, and who may do what.

mod caller;
mod clock;
mod error;
mod id;
mod key_part;
pub mod patch;
pub mod random;
mod recent;
pub mod rights;
pub mod secret;
mod sized_cache;
pub mod valid;

pub use caller::{Caller, Clearance, Credential, Role, Seat, Tenant, normal_name};
pub use clock::{Clock, hour_of, later};
pub use error::{Error, ErrorKind, FieldError, Result};
pub use id::{SessionId, TenantId, UserId};
pub use key_part::KeyPart;
pub use recent::RecentCredentials;
pub use sized_cache::SizedCache;
pub use uuid::Uuid;
pub use valid::Valid;
