use std::time::Duration;

use esteira_core::rights::{Account, SuperAdmin};
use esteira_core::{Caller, Credential, Error, Result, Seat, SessionId, UserId, Valid, later};
use esteira_http::Client;
use esteira_store::trail::{self, Actor, Via};
use esteira_store::{Db, Stored, retry};

use super::PasswordCheck;
use super::records::{Session, SessionRoll, SuperAdminVisit};
use super::views::{HeldRole, Login, Refresh, SessionTokens, TenantChoice};
use crate::members::{accept_invitation, seat_of, tenants_of};
use crate::tenants::TenantView;
use crate::tokens::{Claims, Purpose, Tokens};
use crate::users::User;

const ACCESS_LIFE: Duration = Duration::from_secs(60 * 60);
const SESSION_LIFE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// Two tabs may send the same refresh token at nearly the same moment.
const REUSE_GRACE: Duration = Duration::from_secs(10);

pub struct Sessions {
    platform: Db,
    tokens: Tokens,
    pub(crate) check: PasswordCheck,
}

impl Sessions {
    pub(crate) fn new(platform: Db, tokens: Tokens, check: PasswordCheck) -> Self {
        Self { platform, tokens, check }
    }

    pub async fn login(&self, login: Valid<Login>, client: &Client) -> Result<SessionTokens> {
        let user = self.check.user(&login.email, &login.password, client.ip).await?;
        let user = user.ok_or_else(|| Error::unauthenticated("bad_credentials", "E-mail ou senha incorretos."))?;
        self.open(user, Via::Password, client, None).await
    }

    /// Begin a session for someone who has just proved who they are.
    pub(crate) async fn open(
        &self,
        user: User,
        via: Via,
        client: &Client,
        seat: Option<Seat>,
    ) -> Result<SessionTokens> {
        let (id, now) = (self.platform.clock().new_id(), self.platform.now());
        trail::acting(Actor { session_id: Some(id), ..user.acting(via) });
        let session = self.platform.draft(Session {
            id,
            user: user.id,
            generation: user.generation,
            rotation: 0,
            rotated: now,
            expires: later(now, SESSION_LIFE),
            created: Some(now),
            ip: client.ip,
            user_agent: client.user_agent.clone(),
        });
        retry(|| async {
            let mut tx = self.platform.tx();
            tx.save(&session);
            SessionRoll::enter(&mut tx, &session).await?;
            tx.commit().await
        })
        .await?;
        self.issue(&session, user, seat).await
    }

    /// Trade a refresh token for a new pair. One that was already traded may be stolen, so it ends the session.
    pub async fn refresh(&self, refresh: Valid<Refresh>) -> Result<SessionTokens> {
        let claims = self.tokens.verify(&refresh.refresh_token, Purpose::Refresh, self.platform.now())?;
        let (session, user) = retry(|| async {
            let ((mut session, user), now) = (self.live(claims.sid).await?, self.platform.now());
            if claims.rotation == session.rotation {
                trail::omit();
                session.rotation += 1;
                (session.rotated, session.expires) = (now, later(now, SESSION_LIFE));
                self.platform.save(&session).await?;
            } else if claims.rotation + 1 != session.rotation || now > later(session.rotated, REUSE_GRACE) {
                trail::acting(Actor { session_id: Some(session.id), ..user.acting(Via::Session) });
                self.platform.delete(&session).await?;
                return Err(session_ended());
            }
            Ok((session, user))
        })
        .await?;
        let seat = match &claims.tenant {
            Some(slug) => seat_of(&self.platform, &user, slug).await?.ok(),
            None => None,
        };
        self.issue(&session, user, seat).await
    }

    pub async fn select_tenant(&self, caller: &Account, choice: Valid<TenantChoice>) -> Result<SessionTokens> {
        let (session, user) = self.live(caller.session).await?;
        let seat = seat_of(&self.platform, &user, &choice.tenant_slug).await??;
        let user = accept_invitation(&self.platform, seat.tenant.id, user.id).await?.unwrap_or(user);
        if user.super_admin {
            trail::also_in_tenant(seat.tenant.id);
            let (id, at) = (self.platform.clock().new_id(), self.platform.now());
            let visit = SuperAdminVisit { id, tenant: seat.tenant.id, user: user.id, session: session.id, at };
            let visit = self.platform.draft(visit);
            retry(|| self.platform.save(&visit)).await?;
            tracing::info!(user = %user.id, tenant = seat.tenant.slug, "a super admin selected a tenant");
        }
        self.issue(&session, user, Some(seat)).await
    }

    pub async fn select_platform(&self, admin: &SuperAdmin) -> Result<SessionTokens> {
        let (session, user) = self.live(admin.session).await?;
        self.issue(&session, user, None).await
    }

    pub async fn my_tenants(&self, caller: &Account) -> Result<Vec<TenantView>> {
        self.tenant_views(caller.user).await
    }

    /// A session that has not ended, and its user.
    pub(crate) async fn live(&self, id: SessionId) -> Result<(Stored<Session>, User)> {
        let session = self.platform.get::<Session>(&id).await?.ok_or_else(session_ended)?;
        let user = self.platform.get::<User>(&session.user).await?.filter(|user| user.honours(session.generation));
        Ok((session, user.ok_or_else(session_ended)?.into_inner()))
    }

    async fn issue(&self, session: &Session, user: User, seat: Option<Seat>) -> Result<SessionTokens> {
        let access = Claims {
            typ: Purpose::Access,
            sub: user.id,
            sid: session.id,
            tenant: seat.as_ref().map(|seat| seat.tenant.slug.clone()),
            rotation: session.rotation,
            generation: session.generation,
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
}

/// An access token outlives its logout by up to an hour, in which it must not make access that lasts longer.
pub async fn require_live_session(platform: &Db, caller: &Caller) -> Result<()> {
    let Credential::Session(id) = &caller.credential else { return Err(session_ended()) };
    platform.get::<Session>(id).await?.map(drop).ok_or_else(session_ended)
}

pub fn session_ended() -> Error {
    Error::unauthenticated("session_ended", "A sessão foi encerrada. Faça login novamente.")
}
