"""Evaluates the decision table on standard input, for some seconds, and prints how much was done."""

import sys
from types import SimpleNamespace

from lxml import etree
from meter import measure
from SpiffWorkflow.bpmn.script_engine import PythonScriptEngine
from SpiffWorkflow.dmn.engine.DMNEngine import DMNEngine
from SpiffWorkflow.dmn.parser.BpmnDmnParser import BpmnDmnParser


def main():
    parser = BpmnDmnParser()
    parser.add_dmn_xml(etree.fromstring(sys.stdin.read().encode()))
    table = parser.dmn_parsers["rate"]
    table.parse()
    engine = DMNEngine(table.decision.decisionTables[0])
    workflow = SimpleNamespace(script_engine=PythonScriptEngine(), data_objects={})
    task = SimpleNamespace(data={"amount": 9995.5, "state": "SP"}, workflow=workflow)

    def evaluate():
        if engine.result(task) != {"band": 999}:
            sys.exit("another rule matched")

    measure(evaluate)


main()
