//! Proofs of permission. A use case names the one it needs in its signature, so no transport can forget the check.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use jiff::tz::TimeZone;

use crate::{Caller, Credential, Error, Result, Role, Seat, SessionId, TenantId};

/// Any member of the selected tenant, or one of its API keys.
pub type Member = Allowed<Use>;
pub type Modeler = Allowed<Model>;
pub type Manager = Allowed<Manage>;
pub type Admin = Allowed<Administer>;

/// Something that a caller can be checked into.
pub trait Proof: Sized {
    fn prove(caller: Arc<Caller>) -> Result<Self>;
}

/// Whoever has been let into a tenant. It is what opens that tenant's records.
pub trait TenantAccess {
    fn tenant_id(&self) -> TenantId;
}

pub trait Right {
    const ROLES: &'static [Role];
    /// Completes "Esta operação exige o papel …".
    const NAMED: &'static str;
}

macro_rules! right {
    ($name:ident, $named:literal, $($role:ident),+) => {
        pub enum $name {}

        impl Right for $name {
            const ROLES: &'static [Role] = &[$(Role::$role),+];
            const NAMED: &'static str = $named;
        }
    };
}

right!(Use, "de membro", Admin, Manager, Modeler, User);
right!(Model, "Admin ou Modelador", Admin, Modeler);
right!(Manage, "Admin ou Gerente", Admin, Manager);
right!(Administer, "Admin", Admin);

/// A caller who holds the right `R` in the tenant that they selected.
pub struct Allowed<R> {
    caller: Arc<Caller>,
    tenant: TenantId,
    zone: TimeZone,
    role: Role,
    right: PhantomData<fn() -> R>,
}

impl<R> Allowed<R> {
    pub fn may<Other: Right>(&self) -> bool {
        Other::ROLES.contains(&self.role)
    }

    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    pub fn as_person(&self) -> Result<Person> {
        Person::prove(self.caller.clone())
    }

    /// The IANA name of the tenant's time zone.
    pub fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }
}

impl<R: Right> Proof for Allowed<R> {
    fn prove(caller: Arc<Caller>) -> Result<Self> {
        let Some(seat) = &caller.seat else {
            return Err(Error::forbidden(
                "tenant_not_selected",
                "Nenhum tenant selecionado. Escolha um em /api/auth/select-tenant.",
            ));
        };
        if !R::ROLES.contains(&seat.role) {
            return Err(Error::forbidden("role_required", format!("Esta operação exige o papel {}.", R::NAMED)));
        }
        Ok(Self { tenant: seat.tenant.id, zone: seat.tenant.zone.clone(), role: seat.role, caller, right: PhantomData })
    }
}

impl<R> TenantAccess for Allowed<R> {
    fn tenant_id(&self) -> TenantId {
        self.tenant
    }
}

impl<R> Deref for Allowed<R> {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

/// A member who is not an API key, for what only people do.
pub struct Person(Member);

impl Proof for Person {
    fn prove(caller: Arc<Caller>) -> Result<Self> {
        Account::prove(caller).and_then(|account| Member::prove(account.caller)).map(Self)
    }
}

impl TenantAccess for Person {
    fn tenant_id(&self) -> TenantId {
        self.0.tenant
    }
}

impl Deref for Person {
    type Target = Member;

    fn deref(&self) -> &Member {
        &self.0
    }
}

/// A signed-in person, with or without a tenant.
pub struct Account {
    caller: Arc<Caller>,
    pub session: SessionId,
}

impl Account {
    /// The same person in one of their tenants, without selecting it. The identity group gives out the seats.
    pub fn seated(&self, seat: Seat) -> Result<Member> {
        let (email, credential) = (self.email.clone(), Credential::Session(self.session));
        Member::prove(Arc::new(Caller { email, credential, seat: Some(seat), ..*self.caller }))
    }
}

impl Proof for Account {
    fn prove(caller: Arc<Caller>) -> Result<Self> {
        let Credential::Session(session) = caller.credential else {
            let message = "Esta operação é um ato de uma pessoa e não aceita chave de API. Use o token de um usuário.";
            return Err(Error::forbidden("person_required", message));
        };
        Ok(Self { caller, session })
    }
}

impl Deref for Account {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

/// A caller who runs the whole installation.
pub struct SuperAdmin(Account);

impl Deref for SuperAdmin {
    type Target = Account;

    fn deref(&self) -> &Account {
        &self.0
    }
}

impl Proof for SuperAdmin {
    fn prove(caller: Arc<Caller>) -> Result<Self> {
        if !caller.super_admin {
            return Err(Error::forbidden("role_required", "Esta operação exige o papel Super Admin."));
        }
        Account::prove(caller).map(Self)
    }
}

/// Any person or API key, with or without a tenant.
pub type SignedIn = Arc<Caller>;

impl Proof for SignedIn {
    fn prove(caller: Arc<Caller>) -> Result<Self> {
        Ok(caller)
    }
}
