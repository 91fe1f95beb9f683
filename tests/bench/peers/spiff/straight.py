"""Runs the straight model, read from standard input, for some seconds, and prints how much was done."""

import json
import re
import sys
import time
from importlib.metadata import version

from lxml import etree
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


def repeat(spec, seconds):
    count, began, cpu_before = 0, time.monotonic(), time.process_time()
    while time.monotonic() - began < seconds:
        run_one(spec)
        count += 1
    return {"count": count, "seconds": time.monotonic() - began, "cpu_seconds": time.process_time() - cpu_before}


def main():
    spec = read_model()
    # Once, outside the timing: every instance takes the same path.
    if not run_one(spec).get_tasks(spec_name="end"):
        sys.exit("the instance took the short path")
    repeat(spec, 0.2)
    print(json.dumps({"version": version("SpiffWorkflow"), **repeat(spec, float(sys.argv[1]))}))


main()
