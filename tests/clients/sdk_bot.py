"""A bot for any release of the hobots SDK. A run's `do` parameter says how it goes."""

import base64
import os
import threading

import hobots

MAJOR = int(hobots.__version__.split(".")[0])
PIXEL = base64.b64decode(os.environ["PIXEL"])


def deliver(context):
    context.log.info("emissão iniciada")
    context.items.succeeded({"numero": "1", "peso": float("nan")}, id="1")
    context.items.failed("rejeitada", id="2")
    context.items.occurrence("não encontrada", id="3")
    if MAJOR < 3:
        context.attach(PIXEL, caption="portal")
    else:
        context.log.info("portal", image=hobots.image(PIXEL, caption="portal"))
    (context.tx if MAJOR < 3 else context.transaction).start_child("portal", "login").finish()
    try:
        {}["cnpj"]
    except KeyError as error:
        hobots.capture_exception(error)


def handle(params, context):
    if params["do"] == "deliver":
        deliver(context)
    elif params["do"] == "fail":
        raise ValueError("nota inválida")
    elif params["do"] == "read":
        context.items.succeeded({"text": context.files.read("nota").decode()})
    else:
        context.log.info("aguardando")
        context.sleep(600_000)


if MAJOR < 3:
    secret = os.environ["HOBOTS_CLIENT_SECRET"]
    hobots.init(client_secret=secret, instance_id="worker", heartbeat=True, tasks={"poll_interval": 1000})
    hobots.register("emitir-nf", handle)
    hobots.run_forever()
else:
    hobots.register(*["emitir-nf"] * (MAJOR == 3), handle, instance_id="worker", poll_interval=1000, retries=0)
    threading.Event().wait()
