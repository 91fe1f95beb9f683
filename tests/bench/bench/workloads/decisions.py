"""Decision tables."""

from .. import report
from ..checks import expect
from ..load import Step, load
from ..peers import spiff
from ..tenant import call, fresh_tenant

RULES = 1000
NAMESPACES = {"FEEL": "https://example.com/dmn", "JUEL": "http://www.flowable.org/dmn"}


def text(tag, content, identifier):
    return f'<{tag} id="{identifier}"><text><![CDATA[{content}]]></text></{tag}>'


def table(namespace):
    """Bands of an amount. The input is in the last, and every rule is decided only by its third cell."""

    def rule(band):
        tests = enumerate(('"SP"', f">= {band * 10}", f"< {band * 10 + 10}"))
        cells = "".join(text("inputEntry", test, f"r{band}c{n}") for n, test in tests)
        return f'<rule id="r{band}">{cells}{text("outputEntry", band, f"r{band}o")}</rule>'

    names = enumerate(("state", "amount", "amount"))
    inputs = "".join(f'<input id="i{n}">{text("inputExpression", name, f"e{n}")}</input>' for n, name in names)
    return (
        f'<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" namespace="{namespace}">'
        f'<decision id="rate"><decisionTable id="t">{inputs}<output id="o" name="band"/>'
        f"{''.join(map(rule, range(RULES)))}</decisionTable></decision></definitions>"
    )


def decisions(options):
    """evaluate a table of 1,000 rules, in FEEL and in JUEL, on one connection"""
    peer = spiff.table(table(NAMESPACES["FEEL"]), options.seconds) if options.peers else None
    for language, namespace in NAMESPACES.items():
        name = f"decisions in {language}, one connection"
        with fresh_tenant() as tenant:
            deployed = call(tenant.server, tenant.deploying(table(namespace), "/api/a/decisions", status=201))
            expect("warnings", deployed["warnings"], [])
            body = {"inputs": {"amount": 9995.5, "state": "SP"}}
            step = Step("POST", "/api/a/decisions/rate/evaluate", tenant.token, body, expect={"/value": RULES - 1})
            work = load(tenant.server, [step], seconds=options.seconds, connections=1)
            yield report.rate(name, work, tenant.server)
        if peer:
            yield report.beside(name, work, *peer, by="per_cpu_second", aim=100)
