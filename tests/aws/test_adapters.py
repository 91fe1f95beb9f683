"""The contracts that the local adapters pass, on S3, SQS and Step Functions."""

import json
import subprocess

from emulator.template import ROOT


def test_the_aws_adapters_pass_the_contracts_of_the_ports(stack):
    built = map(json.loads, (ROOT / "target/aws/artifacts.jsonl").read_text().splitlines())
    [suite] = [each["executable"] for each in built if each.get("executable") and each["target"]["name"] == "api"]
    # The stack's own queue has a consumer, which would take the messages first.
    queue = stack.client("sqs").create_queue(QueueName="contract")["QueueUrl"]
    env = stack.settings() | {"ESTEIRA_QUEUE": queue}
    done = subprocess.run([suite, "--ignored", "ports::aws::"], env=env, capture_output=True, text=True, check=False)
    assert "test result: ok. 3 passed" in done.stdout, done.stdout + done.stderr
