"""Password hashing, which is slow on purpose."""

from .. import report
from ..load import Step, load
from ..tenant import MEMBER, fresh_tenant


def login(options):
    """sign in with a password"""
    with fresh_tenant() as tenant:
        signed_in = {"expect": {"/user/email": MEMBER["email"]}, "keep": {"token": "/accessToken"}}
        work = load(tenant.server, [Step("POST", "/api/auth/login", body=MEMBER, **signed_in)], seconds=options.seconds)
        yield report.rate("login", work, tenant.server)
