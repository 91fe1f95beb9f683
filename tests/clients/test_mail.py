"""Mail reaches a real SMTP server, or the data folder when there is none."""

import email
import email.policy
import re
import ssl
import subprocess
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from esteira import ADMIN, ADMIN_SETTINGS, BINARY, Client, environment, eventually, free_port, new_tenant, serving

NEW = ADMIN | {"password": "another horse"}


class Mailbox:
    """Answers each recipient as `replies` say, in turn, and then accepts."""

    def __init__(self, *replies):
        self.replies, self.asked, self.mails = list(replies), [], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.asked.append(address)
        if self.replies:
            return self.replies.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mailing(tmp_path, mailbox, query="", **settings):
    """A client of a server that logs in to an SMTP server, with a password that its URL must escape."""

    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"user", b"p/w@"), handled=False)

    options = {"authenticator": check, "auth_required": True, "auth_require_tls": False} | settings.pop("smtp", {})
    smtp = Controller(mailbox, hostname="127.0.0.1", port=free_port(), **options)
    smtp.start()
    settings["ESTEIRA_SMTP_URL"] = f"smtp://user:p%2Fw%40@127.0.0.1:{smtp.port}{query}"
    settings["ESTEIRA_MAIL_FROM"] = "Esteira <esteira@example.com>"
    try:
        with serving("serve", "--data", tmp_path / "data", **ADMIN_SETTINGS, **settings) as server:
            yield Client(server.url)
    finally:
        smtp.stop()


def forget_password(anyone):
    anyone.post("/api/auth/password/forgot", {"email": ADMIN["email"]})


def follow_link(anyone, text):
    page, token = re.search(rf"{anyone.url}(\S+)#token=(\w+)", text).groups()
    assert b"<form" in anyone.get(page)
    anyone.post("/api/auth/password/reset", {"token": token, "password": NEW["password"]})
    assert anyone.post("/api/auth/login", NEW)["user"]["email"] == ADMIN["email"]


def test_a_reset_goes_over_starttls_and_outlasts_a_busy_server(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    made = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=smtp -addext subjectAltName=IP:127.0.0.1"
    made += " -addext basicConstraints=CA:FALSE"
    subprocess.run([*made.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    mailbox, smtp = (
        Mailbox("451 Try later"),
        {"tls_context": context, "require_starttls": True, "auth_require_tls": True},
    )
    with mailing(tmp_path, mailbox, "?tls=required", smtp=smtp, SSL_CERT_FILE=str(certificate)) as anyone:
        forget_password(anyone)
        [mail] = eventually(lambda: mailbox.mails)
        assert (mail["To"], mail["From"]) == (ADMIN["email"], "Esteira <esteira@example.com>")
        assert mail["Subject"] == "Esteira: Redefinição de senha"
        follow_link(anyone, mail.get_content())


@pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")
def test_a_refused_address_is_not_tried_again(tmp_path):
    mailbox = Mailbox("550 No such user", "451 Try later")
    with mailing(tmp_path, mailbox) as anyone:
        admin = new_tenant(anyone.url)
        for address in "typo@example.com", "ana@example.com":
            admin.post("/api/a/members", {"email": address, "role": "USER", "firstName": "A"})
            eventually(lambda: address in mailbox.asked)  # noqa: B023
        # By the time that the second is tried again, the first would have been.
        [mail] = eventually(lambda: mailbox.mails)
        assert mail["Subject"] == "Esteira: Convite para Acme"
        assert mailbox.asked == ["typo@example.com", "ana@example.com", "ana@example.com"]


def test_without_a_server_mail_goes_to_the_data_folder(server, tmp_path):
    anyone = Client(server.url)
    forget_password(anyone)
    [file] = eventually(lambda: [file for file in (tmp_path / "data/mail").iterdir() if file.stat().st_size])
    assert file.stat().st_mode & 0o077 == 0
    follow_link(anyone, file.read_text())


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"ESTEIRA_SMTP_URL": "smtp://127.0.0.1:1"}, "ESTEIRA_MAIL_FROM"),
        ({"ESTEIRA_SMTP_URL": "smtp://u:hidden@mail.invalid", "ESTEIRA_MAIL_FROM": "a@b.c"}, "in clear"),
        ({"ESTEIRA_SMTP_URL": "ftp://u:hidden@127.0.0.1", "ESTEIRA_MAIL_FROM": "a@b.c"}, "SMTP URL"),
        ({"ESTEIRA_OIDC_ISSUER": "http://127.0.0.1:1"}, "ESTEIRA_OIDC_CLIENT_ID"),
        ({"ESTEIRA_TRUSTED_PROXIES": "nginx"}, "ESTEIRA_TRUSTED_PROXIES"),
    ],
)
def test_a_bad_setting_stops_the_start_and_is_named(tmp_path, settings, named):
    command = [BINARY, "serve", "--data", tmp_path, "--listen", "127.0.0.1:0"]
    ended = subprocess.run(
        command, env=environment(**settings), capture_output=True, text=True, timeout=30, check=False
    )
    assert ended.returncode == 1
    assert named in ended.stderr
    assert "hidden" not in ended.stderr


@pytest.mark.parametrize(("proxies", "last"), [("", 429), ("127.0.0.1", 202)])
def test_x_forwarded_for_counts_only_from_a_trusted_proxy(tmp_path, proxies, last):
    with serving("serve", "--data", tmp_path, **ADMIN_SETTINGS, ESTEIRA_TRUSTED_PROXIES=proxies) as server:
        # Twice the limit, so that it is reached even if a new quarter of an hour begins meanwhile.
        for number in range(21):
            forwarded = {"X-Forwarded-For": f"192.0.2.{number}"}
            status, _ = Client(server.url).send("POST", "/api/auth/password/forgot", {"email": "a@b.c"}, forwarded)
            if status != 202:
                break
        assert status == last
