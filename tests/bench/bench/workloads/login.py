"""Password hashing, which is slow on purpose."""

from concurrent.futures import ThreadPoolExecutor

from .. import report
from ..load import Step, load
from ..tenant import MEMBER, fresh_tenant


def login(options):
    """sign in with a password"""
    with fresh_tenant() as tenant:
        signed_in = {"expect": {"/user/email": MEMBER["email"]}, "keep": {"token": "/accessToken"}}
        steps = [Step("POST", "/api/auth/login", body=MEMBER, **signed_in)]
        yield report.rate("login", load(tenant.server, steps, seconds=options.seconds), tenant.server)
        inbox = [Step("GET", "/api/a/tasks", tenant.token)]
        with ThreadPoolExecutor() as threads:
            logins = threads.submit(load, tenant.server, steps, seconds=options.seconds)
            beside = load(tenant.server, inbox, seconds=options.seconds, connections=1)
            logins.result()
        yield report.rate("one reader beside those logins", beside, tenant.server)
