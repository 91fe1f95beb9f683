"""Bugsink's single-server set-up in the current folder, with its quotas out of the way and no calls home."""

import os
from pathlib import Path

from bugsink.settings import default

globals().update({name: value for name, value in vars(default).items() if name.isupper()})

FOLDER = Path.cwd()
SECRET_KEY = os.urandom(32).hex()
ALLOWED_HOSTS = ["127.0.0.1"]
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
default.DATABASES["default"]["NAME"] = str(FOLDER / "db.sqlite3")
default.DATABASES["snappea"]["NAME"] = str(FOLDER / "snappea.sqlite3")
SNAPPEA = {"TASK_ALWAYS_EAGER": False, "NUM_WORKERS": 4, "WAKEUP_CALLS_DIR": str(FOLDER / "wakeup")}
BUGSINK = {
    "BASE_URL": "http://127.0.0.1",
    "PHONEHOME": False,
    "INGEST_STORE_BASE_DIR": str(FOLDER / "ingestion"),
    **{f"MAX_EVENTS_PER_{scope}{period}": 10**9 for scope in ("", "PROJECT_PER_") for period in ("5_MINUTES", "HOUR")},
}
