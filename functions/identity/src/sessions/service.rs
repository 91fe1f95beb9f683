use std::time::Duration;

use esteira_core::rights::Account;
use esteira_core::{Error, Result, Seat, SessionId, UserId, Valid, later, normal_name};
use esteira_store::{Db, Stored, retry};

use super::attempts;
use super::records::{Session, SuperAdminVisit};
use super::views::{HeldRole, Login, Refresh, SessionTokens, TenantChoice};
use crate::members::{seat_of, tenants_of};
use crate::passwords::Passwords;
use crate::tenants::TenantView;
use crate::tokens::{Claims, Purpose, Tokens};
use crate::users::{User, UserView, find_by_email};

const ACCESS_LIFE: Duration = Duration::from_secs(60 * 60);
const SESSION_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// Two tabs may send the same refresh token at nearly the same moment.
const REUSE_GRACE: Duration = Duration::from_secs(10);

pub struct Sessions {
    platform: Db,
    tokens: Tokens,
    passwords: Passwords,
}

impl Sessions {
    pub(crate) fn new(platform: Db, tokens: Tokens, passwords: Passwords) -> Self {
        Self { platform, tokens, passwords }
    }

    pub async fn login(&self, login: Valid<Login>) -> Result<SessionTokens> {
        let user = self.check_password(login.into_inner()).await?;
        let now = self.platform.now();
        let id = self.platform.clock().new_id();
        let session = Session { id, user: user.id, rotation: 0, rotated: now, expires: later(now, SESSION_LIFE) };
        let session = self.platform.draft(session);
        retry(|| self.platform.save(&session)).await?;
        self.issue(&session, user, None).await
    }

    /// Trade a refresh token for a new pair. One that was already traded may be stolen, so it ends the session.
    pub async fn refresh(&self, refresh: Valid<Refresh>) -> Result<SessionTokens> {
        let claims = self.tokens.verify(&refresh.refresh_token, Purpose::Refresh, self.platform.now())?;
        let session = retry(|| async {
            let (mut session, now) = (self.session(claims.sid).await?, self.platform.now());
            if claims.rotation == session.rotation {
                session.rotation += 1;
                (session.rotated, session.expires) = (now, later(now, SESSION_LIFE));
                self.platform.save(&session).await?;
            } else if claims.rotation + 1 != session.rotation || now > later(session.rotated, REUSE_GRACE) {
                self.platform.delete(&session).await?;
                return Err(session_ended());
            }
            Ok(session)
        })
        .await?;
        let user = self.user(session.user).await?;
        let seat = match &claims.tenant {
            Some(slug) => seat_of(&self.platform, &user, slug).await?.ok(),
            None => None,
        };
        self.issue(&session, user, seat).await
    }

    pub async fn select_tenant(&self, caller: &Account, choice: Valid<TenantChoice>) -> Result<SessionTokens> {
        let (session, user) = (self.session(caller.session).await?, self.user(caller.user).await?);
        let seat = seat_of(&self.platform, &user, &choice.tenant_slug).await??;
        if user.super_admin {
            let (id, at) = (self.platform.clock().new_id(), self.platform.now());
            let visit = SuperAdminVisit { id, tenant: seat.tenant.id, user: user.id, session: session.id, at };
            let visit = self.platform.draft(visit);
            retry(|| self.platform.save(&visit)).await?;
            tracing::info!(user = %user.id, tenant = seat.tenant.slug, "a super admin selected a tenant");
        }
        self.issue(&session, user, Some(seat)).await
    }

    /// End the session. Its access tokens last out their hour, but nothing renews them.
    pub async fn logout(&self, caller: &Account) -> Result<()> {
        retry(|| async {
            match self.platform.get::<Session>(&caller.session).await? {
                Some(session) => self.platform.delete(&session).await,
                None => Ok(()),
            }
        })
        .await
    }

    pub async fn me(&self, caller: &Account) -> Result<UserView> {
        self.user(caller.user).await.map(Into::into)
    }

    pub async fn my_tenants(&self, caller: &Account) -> Result<Vec<TenantView>> {
        self.tenant_views(caller.user).await
    }

    async fn check_password(&self, Login { email, password }: Login) -> Result<User> {
        let email = normal_name(&email);
        attempts::admit(&self.platform, &email).await?;
        let user = find_by_email(&self.platform, &email).await?;
        let matches = self.passwords.matches(password, user.as_ref().map(|user| user.password_hash.as_str())).await?;
        match user {
            Some(user) if matches => attempts::admit(&self.platform, &email).await.map(|()| user.into_inner()),
            _ => {
                attempts::fail(&self.platform, &email).await?;
                Err(Error::unauthenticated("bad_credentials", "E-mail ou senha incorretos."))
            }
        }
    }

    async fn issue(&self, session: &Session, user: User, seat: Option<Seat>) -> Result<SessionTokens> {
        let access = Claims {
            typ: Purpose::Access,
            sub: user.id,
            sid: session.id,
            tenant: seat.as_ref().map(|seat| seat.tenant.slug.clone()),
            rotation: session.rotation,
            generation: user.generation,
            exp: later(self.platform.now(), ACCESS_LIFE).as_second(),
        };
        let refresh = Claims { typ: Purpose::Refresh, exp: session.expires.as_second(), ..access.clone() };
        Ok(SessionTokens {
            access_token: self.tokens.sign(&access)?,
            refresh_token: self.tokens.sign(&refresh)?,
            roles: HeldRole::all(user.super_admin, seat.map(|seat| seat.role)),
            tenants: self.tenant_views(user.id).await?,
            user: user.into(),
        })
    }

    async fn tenant_views(&self, user: UserId) -> Result<Vec<TenantView>> {
        Ok(tenants_of(&self.platform, user).await?.into_iter().map(Into::into).collect())
    }

    async fn session(&self, id: SessionId) -> Result<Stored<Session>> {
        self.platform.get(&id).await?.ok_or_else(session_ended)
    }

    async fn user(&self, id: UserId) -> Result<User> {
        self.platform.get(&id).await?.map(Stored::into_inner).ok_or_else(session_ended)
    }
}

fn session_ended() -> Error {
    Error::unauthenticated("session_ended", "A sessão foi encerrada. Faça login novamente.")
}
