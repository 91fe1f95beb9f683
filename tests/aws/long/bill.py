"""A month's bill from measured usage, at the list prices of us-east-1 in dollars, with no free tier."""

from collections import Counter

from support.hot_requests import INVOICE_STEPS

MILLION, MONTH = 1e6, 30 * 24 * 60 * 60
READ_UNIT, WRITE_UNIT, STORED_GB = 0.125 / MILLION, 0.625 / MILLION, 0.25 + 0.20
GATEWAY_REQUEST, INVOCATION, GB_SECOND = 1 / MILLION, 0.20 / MILLION, 0.0000166667
TRANSITION, QUEUE_REQUEST, LOGGED_GB = 25 / MILLION, 0.40 / MILLION, 0.50
#: Three secrets, six alarms and a metric.
FIXED = 3 * 0.40 + 6 * 0.10 + 0.30

# Assumed, since only AWS could tell.
SECONDS_A_CALL, SECONDS_AN_INVOCATION, LOG_BYTES_AN_INVOCATION = 0.010, 0.005, 600
#: The four states of an execution, and its end.
TRANSITIONS = 5

#: What an idle agent of SDK 4 causes, and every how many seconds.
AGENT_STEPS = {
    "empty poll": 2,
    "empty poll that records presence": 30,
    "ingest a heartbeat": 30,
    "digest a heartbeat": 30,
}


def cost(stack, binary, usage):
    seconds = SECONDS_AN_INVOCATION + SECONDS_A_CALL * usage.operations.total()
    return Counter(
        {
            "DynamoDB requests": usage.read_units * READ_UNIT + usage.write_units.total() * WRITE_UNIT,
            "Step Functions": usage.operations["StartExecution"] * TRANSITIONS * TRANSITION,
            "API Gateway": GATEWAY_REQUEST * (binary not in ("engine", "tick", "consumer")),
            "Lambda": INVOCATION + seconds * stack.configuration(binary)["MemorySize"] / 1024 * GB_SECOND,
            # Sent, received and deleted.
            "SQS": usage.operations["SendMessage"] * 3 * QUEUE_REQUEST,
            "Logs, alarms and secrets": LOG_BYTES_AN_INVOCATION / 2**30 * LOGGED_GB,
        }
    )


def month(stack, steps, invoices, agents):
    times = dict.fromkeys(INVOICE_STEPS, invoices) | {"idle tick": MONTH / 60}
    times |= {name: agents * MONTH / period for name, period in AGENT_STEPS.items()}
    bill = Counter()
    for name, count in times.items():
        bill.update({service: count * each for service, each in cost(stack, *steps[name]).items()})
    stored = invoices * sum(steps[name][1].growth for name in INVOICE_STEPS)
    bill["DynamoDB storage and recovery, for each month kept"] = stored / 2**30 * STORED_GB
    # Lambda's five pollers each ask an empty queue every 20 s.
    bill.update({"SQS": 5 * MONTH / 20 * QUEUE_REQUEST, "Logs, alarms and secrets": FIXED})
    return bill
