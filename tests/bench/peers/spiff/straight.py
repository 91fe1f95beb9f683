"""Runs the straight model, read from standard input, for some seconds, and prints how much was done."""

import re
import sys

from lxml import etree
from meter import measure
from SpiffWorkflow.bpmn import BpmnWorkflow
from SpiffWorkflow.bpmn.parser import BpmnParser


def read_model():
    # Its conditions are Python, so they lose JUEL's braces.
    xml = re.sub(r"\$\{(.*?)\}", r"\1", sys.stdin.read())
    parser = BpmnParser()
    parser.add_bpmn_xml(etree.fromstring(xml.encode()))
    return parser.get_spec("straight")


def run_one(spec):
    workflow = BpmnWorkflow(spec)
    workflow.task_tree.children[0].set_data(amount=250)
    workflow.run_all(halt_on_manual=False)
    if not workflow.completed:
        sys.exit("an instance did not end")
    return workflow


def main():
    spec = read_model()
    # Once, outside the timing: every instance takes the same path.
    if not run_one(spec).get_tasks(spec_name="end"):
        sys.exit("the instance took the short path")
    measure(lambda: run_one(spec))


main()
