"""The tables of docs/aws.md that follow from the hot requests."""

import re
from collections import Counter

import bill
from support.hot_requests import INVOICE_STEPS

PARTITION_WRITE_UNITS = 1_000
WORK_PARTITIONS = 16


def written(steps):
    return sum((steps[name][1].write_units for name in INVOICE_STEPS), Counter())


def test_the_bill_and_the_busiest_partitions(stack, hot_requests, report):
    earlier, steps = hot_requests
    report(
        ("Step", "Function", "Reads", "Commits", "Read units", "Write units"),
        [
            (name, f"`{binary}`", used.reads, used.writes, used.read_units, used.write_units.total())
            for name, (binary, used) in steps.items()
        ],
    )

    bills = [bill.month(stack, steps, *load) for load in ((2_000, 3), (10_000_000, 200))]
    rows = [(service, *(f"{each[service]:,.2f}" for each in bills)) for service in bills[0]]
    totals = ("**Total**", *(f"**{each.total():,.2f}**" for each in bills))
    report(("Dollars a month", "2,000 invoices, 3 agents", "10 million invoices, 200 agents"), [*rows, totals])

    # What two invoices both wrote to is the tenant's or the bot's, and not the invoice's own.
    units = written(steps)
    work = sum(units.pop(key) for key in list(units) if "/!due/" in key)
    shared = Counter({re.sub(r"/[0-9a-f]{32}", "", key): units[key] for key in units.keys() & written(earlier).keys()})
    busiest = [*shared.most_common(4), ("each of the work partitions", work / WORK_PARTITIONS)]
    report(
        ("Partition", "Write units an invoice", "Invoices a second"),
        [(key, f"{each:g}", round(PARTITION_WRITE_UNITS / each)) for key, each in busiest],
    )
    # Ten million a month, sent in working hours only.
    assert PARTITION_WRITE_UNITS / max(each for _, each in busiest) > 10_000_000 / (22 * 8 * 60 * 60)
