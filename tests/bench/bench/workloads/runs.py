"""The run queue."""

from .. import report
from ..bot import Bot
from ..load import CONNECTIONS, load
from ..peers import queues
from ..tenant import fresh_tenant

CLAIMERS = 8
QUEUED_PER_SECOND = 5_000


def runs(options):
    """claim one queued run and finish it, with 8 claimers and with 64"""
    queued, works = int(QUEUED_PER_SECOND * options.seconds), {}
    for claimers in (CLAIMERS, CONNECTIONS):
        with fresh_tenant() as tenant:
            bot = Bot(tenant)
            bot.queue("work", queued)
            steps = [bot.claiming("work"), bot.finishing()]
            work = load(tenant.server, steps, seconds=options.seconds, count=queued, connections=claimers)
            yield report.rate(f"runs, {claimers} claimers", work, tenant.server)
            bot.expect_runs(succeeded=work.count, pending=queued - work.count)
            works[claimers] = work
    if options.peers:
        for peer, goal in (("pg-boss", {"bar": 2}), ("graphile-worker", {"aim": 2})):
            theirs = queues.drain(peer, queued, CLAIMERS, options.seconds)
            for claimers, work in works.items():
                yield report.beside(f"runs, {claimers} claimers", work, *theirs, by="per_second", **goal)
