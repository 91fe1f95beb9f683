"""What the linters say of the template, and what its functions may do and link."""

import subprocess

import pytest
from emulator import template

#: Symbols of each thing that is costly to link, and the only functions that may have them.
#: `web` describes every group, and the description of a route is made together with its handler.
LINKED_BY = {
    "esteira_identity::sessions::routes": {"identity", "web"},
    "esteira_process::instances::routes": {"process", "web"},
    "esteira_bots::agents::routes": {"bots", "web"},
    "esteira_telemetry::ingest::routes": {"telemetry", "web"},
    "esteira_engine::step": {"process", "engine", "tick", "web"},
    "utoipa_swagger_ui": {"web"},
    "aws_sdk_dynamodb::operation": set(template.functions()) - {"web"},
    "aws_sdk_sfn::operation": {"process", "bots", "engine", "tick"},
    "aws_sdk_sqs::operation": {"telemetry"},
    "lettre::transport::smtp": {"tick"},
    "esteira_embedded": set(),
    "aws_lc": set(),
}


def test_sam_finds_no_fault_in_the_template(emulator):
    assert "is a valid SAM Template" in emulator.sam("validate", "--lint", "--template-file", template.TEMPLATE)


def test_the_deployed_state_machine_is_valid(stack):
    definition = stack.client("stepfunctions").describe_state_machine(stateMachineArn=stack.state_machine)["definition"]
    checked = subprocess.run(
        ["asl-validator", "--json-definition", definition], capture_output=True, text=True, check=False
    )
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_every_binary_has_a_function():
    assert set(template.functions()) == {path.stem for path in (template.ROOT / "functions/lambda/src/bin").iterdir()}


def test_each_function_links_only_what_it_serves():
    def symbols(binary):
        return subprocess.run(
            ["nm", "-C", template.TARGET / "debug" / binary], capture_output=True, text=True, check=True
        ).stdout

    linked = {binary: symbols(binary) for binary in template.functions()}
    assert {name: {binary for binary in linked if name in linked[binary]} for name in LINKED_BY} == LINKED_BY


@pytest.mark.parametrize(
    ("action", "resource", "allowed"),
    [
        ("dynamodb:Query", "table", set(template.functions()) - {"web"}),
        ("dynamodb:Scan", "table", set()),
        ("s3:ListBucket", "bucket", set(template.functions()) - {"web"}),
        ("s3:PutObject", "uploads/x", {"process"}),
        ("s3:PutObject", "attachments/x", {"bots", "process"}),
        ("s3:PutObject", "messages/x", {"telemetry"}),
        ("s3:DeleteObject", "records/x", {"tick"}),
        ("s3:DeleteObjectVersion", "records/x", set()),
        ("secretsmanager:GetSecretValue", "ESTEIRA_ADMIN_SECRET", {"identity"}),
        ("secretsmanager:GetSecretValue", "ESTEIRA_SIGNING_SECRET", {"identity", "process", "bots", "telemetry"}),
        ("states:StartExecution", "ESTEIRA_STATE_MACHINE", {"process", "bots", "engine", "tick"}),
    ],
)
def test_only_those_that_need_a_permission_have_it(stack, action, resource, allowed):
    bucket = f"arn:aws:s3:::{stack.ids['Bucket']}"
    table = stack.client("dynamodb").describe_table(TableName=stack.ids["Table"])["Table"]["TableArn"]
    arn = (stack.settings() | {"table": table, "bucket": bucket}).get(resource, f"{bucket}/{resource}")
    assert allowed_to(stack, action, arn) == allowed


@pytest.mark.parametrize(("binary", "setting"), [("tick", "ESTEIRA_SMTP_SECRET"), ("identity", "ESTEIRA_OIDC_SECRET")])
def test_a_secret_that_the_operator_makes_is_read_by_one_function(stack, binary, setting):
    name = stack.configuration(binary)["Environment"]["Variables"][setting]
    arn = stack.client("secretsmanager").create_secret(Name=name, SecretString="x")["ARN"]
    assert allowed_to(stack, "secretsmanager:GetSecretValue", arn) == {binary}


def allowed_to(stack, action, arn):
    def may(binary):
        asked = {"PolicySourceArn": stack.configuration(binary)["Role"], "ActionNames": [action], "ResourceArns": [arn]}
        return (
            stack.client("iam").simulate_principal_policy(**asked)["EvaluationResults"][0]["EvalDecision"] == "allowed"
        )

    return set(filter(may, stack.functions))
