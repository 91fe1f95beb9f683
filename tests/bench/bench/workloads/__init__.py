"""A workload takes the options and yields rows of `report`. Its docstring is its line in `--help`."""

from . import instances

WORKLOADS = {
    "straight": instances.straight,
    "approval": instances.approval,
}
