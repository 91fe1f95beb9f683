"""A bot that files the invoices of invoice.bpmn. It reads HOBOTS_API_URL and HOBOTS_CLIENT_SECRET."""

import threading
from typing import Any

import hobots


def file_invoice(params: dict[str, Any], context: Any) -> None:
    hobots.log.info(f"filing invoice {params['number']}")
    hobots.items.succeeded({"amount": params["amount"]}, id=params["number"])


if hobots.__version__.startswith("3."):
    hobots.register("file-invoice", file_invoice)
else:
    hobots.register(file_invoice)

# Once the main thread has returned, the SDK goes on working but silently drops items and screenshots.
threading.Event().wait()
