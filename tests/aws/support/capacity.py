"""What DynamoDB would charge for the calls that the tap saw, by its published rules. The emulator does not say."""

import base64
import json
from collections import Counter
from dataclasses import dataclass, field
from math import ceil

READS = ("GetItem", "BatchGetItem", "Query")


@dataclass
class Usage:
    operations: Counter = field(default_factory=Counter)
    read_units: int = 0
    #: By partition key.
    write_units: Counter = field(default_factory=Counter)
    #: Bytes added to the table, with the 100 that DynamoDB counts for each item.
    growth: int = 0

    @property
    def reads(self):
        return sum(self.operations[operation] for operation in READS)

    @property
    def writes(self):
        return self.operations["TransactWriteItems"] + self.operations["UpdateItem"]


def size(item):
    def of(kind, value):
        return {"S": len(value.encode()), "N": ceil(len(value) / 2) + 1}.get(kind) or len(base64.b64decode(value))

    return sum(len(name) + of(*next(iter(value.items()))) for name, value in item.items())


def read_units(call):
    """A consistent read takes a unit for each 4 KB, and one even when it finds nothing."""
    answer = json.loads(call.answer)
    if call.operation == "BatchGetItem":
        [asked], [found] = call.request["RequestItems"].values(), answer["Responses"].values()
        return len(asked["Keys"]) - len(found) + sum(ceil(size(item) / 4096) for item in found)
    return max(1, ceil(sum(map(size, answer.get("Items", [answer.get("Item", {})]))) / 4096))


def changes(call):
    """Each row that a call wrote: its key, its new size, and the units that a KB of it takes."""
    if call.operation == "UpdateItem":
        yield call.request["Key"], size(call.request["Key"]), 1
    for action in call.request.get("TransactItems", []):
        [(kind, write)] = action.items()
        row = write.get("Item") or write["Key"]
        yield row, 0 if kind == "Delete" else size(row), 2


def usage(calls, history):
    """A write is charged by the larger of the old row and the new, so `history` is every call since the table was made."""
    used, sizes, wanted = Usage(), {}, set(map(id, calls))
    for call in (call for call in history if call.status == 200):
        counts = used if id(call) in wanted else Usage()
        counts.operations[call.operation] += 1
        if call.operation in READS and counts is used:
            used.read_units += read_units(call)
        for row, new, rate in changes(call):
            key = row["pk"]["S"], row["sk"]["S"]
            old, sizes[key] = sizes.get(key, 0), new
            counts.write_units[key[0]] += rate * max(1, ceil(max(old, new) / 1024))
            counts.growth += (new and new + 100) - (old and old + 100)
    return used
