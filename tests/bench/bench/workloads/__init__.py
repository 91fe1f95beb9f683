"""A workload takes the options and yields rows of `report`. Its docstring is its line in `--help`."""

from .cases import cases
from .decisions import decisions
from .engine import calls, iterations, jobs, messages, scripts, signals, steps
from .events import events
from .growth import backlog, deploys, items, lists, variables
from .inbox import inbox
from .instances import approval, invoice, straight, timers
from .login import login
from .people import keys, notifications
from .runs import runs
from .startup import startup

RATES = (straight, approval, invoice, timers, calls, jobs, scripts, messages, runs, events, login, keys, notifications)
GROWTH = (backlog, items, lists, inbox, variables, deploys, signals, iterations, steps)
WORKLOADS = {workload.__name__: workload for workload in (*RATES, cases, decisions, startup, *GROWTH)}
