"""Single sign-on against a real OpenID Connect provider."""

from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from esteira import ADMIN_SETTINGS, Client, new_tenant, serving
from oidc_provider_mock import run_server_in_thread

REDIRECT = "http://127.0.0.1/signed-in"
ANA = {"email": "Ana@example.com", "email_verified": True}


class Installation:
    def __init__(self, url, provider):
        self.anyone, self.admin, self.provider = Client(url), new_tenant(url), provider
        self.admin.post("/api/a/members", {"email": "ana@example.com", "role": "USER", "firstName": "Ana"})
        [self.ana] = self.admin.call("GET", "/api/admin/users?search=ana@")["content"]

    def authorize(self, subject, claims):
        """What the browser holds once the provider has sent it back."""
        self.provider.put(f"/users/{subject}", json=claims).raise_for_status()
        started = self.anyone.post("/api/auth/sso/start")
        assert parse_qs(urlsplit(started["authorizationUrl"]).query)["code_challenge_method"] == ["S256"]
        assert started["flow"] not in started["authorizationUrl"]
        back = self.provider.post(started["authorizationUrl"], data={"sub": subject}).headers["location"]
        assert back.startswith(REDIRECT)
        return {"flow": started["flow"]} | {name: value for name, [value] in parse_qs(urlsplit(back).query).items()}

    def finish(self, held):
        status, answer = self.anyone.send("POST", "/api/auth/sso/finish", held)
        return answer if status == 200 else (status, answer["code"])

    def sign_in(self, subject, claims):
        return self.finish(self.authorize(subject, claims))


@pytest.fixture
def sso(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with run_server_in_thread(require_client_registration=True, require_nonce=True) as running:
        issuer = f"http://127.0.0.1:{running.server_port}"
        with httpx.Client(base_url=issuer, trust_env=False) as provider:
            client = provider.post("/oauth2/clients", json={"redirect_uris": [REDIRECT]}).json()
            settings = {
                "ESTEIRA_OIDC_ISSUER": issuer,
                "ESTEIRA_OIDC_CLIENT_ID": client["client_id"],
                "ESTEIRA_OIDC_CLIENT_SECRET": client["client_secret"],
                "ESTEIRA_OIDC_REDIRECT_URL": REDIRECT,
            }
            with serving("serve", "--data", tmp_path, **ADMIN_SETTINGS, **settings) as server:
                yield Installation(server.url, provider)


def test_a_verified_address_signs_its_account_in_and_a_code_works_once(sso):
    assert sso.anyone.get("/api/auth/sso") == {"enabled": True}
    held = sso.authorize("ana", ANA)
    tokens = sso.finish(held)
    ana = Client(sso.anyone.url, tokens["accessToken"])
    assert sso.admin.get("/api/admin/audit-log")["content"][0]["actor"]["credential"] == "SSO"
    assert ana.post("/api/auth/select-tenant", {"tenantSlug": "acme"})["user"]["id"] == sso.ana["id"]
    assert sso.finish(held) == (401, "sso_failed")


def test_unverified_unknown_and_deactivated_addresses_are_refused(sso):
    assert sso.sign_in("ana", ANA | {"email_verified": False}) == (403, "sso_email_unverified")
    assert sso.sign_in("ana", {"email": ANA["email"]}) == (403, "sso_email_unverified")
    assert sso.sign_in("bia", ANA | {"email": "bia@example.com"}) == (403, "sso_no_account")
    sso.admin.call("DELETE", f"/api/admin/users/{sso.ana['id']}")
    assert sso.sign_in("ana", ANA) == (403, "sso_no_account")


def test_an_address_that_the_provider_gives_to_someone_else_does_not_open_the_account(sso):
    assert sso.sign_in("ana", ANA)["user"]["email"] == "ana@example.com"
    assert sso.sign_in("successor", ANA) == (403, "sso_no_account")
    assert sso.sign_in("ana", ANA)["user"]["email"] == "ana@example.com"


def test_a_code_is_of_no_use_in_another_browser(sso):
    one, other = sso.authorize("ana", ANA), sso.authorize("ana", ANA)
    assert sso.finish(one | {"flow": other["flow"]}) == (401, "sso_failed")
    assert sso.finish(other | {"code": one["code"]}) == (401, "sso_failed")
