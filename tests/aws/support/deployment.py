"""What the tests do to a deployed stack from the side of AWS."""

import hashlib
import json

from emulator.stack import Stack
from emulator.template import ROOT, functions

from .tenant import eventually

EVENTS = ROOT / "events"


def sample(name, **blanks):
    text = (EVENTS / f"{name}.json").read_text()
    for blank, value in blanks.items():
        text = text.replace(blank, json.dumps(value)[1:-1])
    return json.loads(text)


class Deployment(Stack):
    def __init__(self, emulator, built_template):
        super().__init__(emulator, built_template)
        self.built, self.client = built_template.parent, emulator.client
        self.state_machine = self.ids["StateMachine"]
        self.tick_rule = self.ids["TickFunctionEachMinute"]
        # The tests tick by hand, so that they know what did the work.
        self.client("events").disable_rule(Name=self.tick_rule)

    def bootstrap(self, binary):
        return self.built / functions()[binary] / "bootstrap"

    def login(self):
        """The identity function's sample, with the right password."""
        # Its body is JSON within JSON.
        return sample("identity-http", ADMIN_PASSWORD=json.dumps(self.admin_password())[1:-1])

    def invoke(self, binary, event):
        answer = self.client("lambda").invoke(FunctionName=self.functions[binary], Payload=json.dumps(event))
        payload = json.load(answer["Payload"])
        assert "FunctionError" not in answer, payload
        return payload

    def tick(self):
        return self.invoke("tick", sample("tick-schedule"))

    def executions(self, tenant):
        """Those that carry this tenant's rows, oldest first."""
        machine = self.client("stepfunctions")
        listed = machine.list_executions(stateMachineArn=self.state_machine, maxResults=1000)["executions"]
        described = (machine.describe_execution(executionArn=each["executionArn"]) for each in listed)
        own = [each for each in described if tenant.id.replace("-", "") in each["input"].replace("-", "")]
        return sorted(own, key=lambda each: each["startDate"])

    def executions_at_rest(self, tenant):
        """Their statuses, once none is running."""
        eventually(lambda: all(each["status"] != "RUNNING" for each in self.executions(tenant)))
        return [each["status"] for each in self.executions(tenant)]

    def access_key(self, binary):
        """ministack derives the key of a function's session from the function and its role."""
        function = self.configuration(binary)
        return (
            "ASIA" + hashlib.sha256(f"{function['FunctionArn']}:{function['Role']}".encode()).hexdigest()[:16].upper()
        )
