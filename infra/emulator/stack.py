"""A stack that `sam deploy` has made in the emulator."""

import json
import re
from pathlib import Path
from typing import Any

from . import template
from .ministack import Emulator

NAME = "esteira"
ADMIN_EMAIL = "admin@example.com"


class Stack:
    def __init__(self, emulator: Emulator, built_template: Path) -> None:
        self.emulator = emulator
        emulator.client("s3").create_bucket(Bucket="artifacts")
        emulator.sam(
            *("deploy", "--template-file", built_template, "--stack-name", NAME, "--s3-bucket", "artifacts"),
            *("--capabilities", "CAPABILITY_IAM", "--parameter-overrides", f"AdminEmail={ADMIN_EMAIL}"),
        )
        resources = emulator.client("cloudformation").describe_stack_resources(StackName=NAME)["StackResources"]
        self.ids: dict[str, str] = {each["LogicalResourceId"]: each["PhysicalResourceId"] for each in resources}
        self.functions = {binary: self.ids[logical_id] for binary, logical_id in template.functions().items()}
        self.url = f"{emulator.url}/_aws/execute-api/{self.ids['ServerlessHttpApi']}/$default"
        self._add_routes()
        # The bucket's policy refuses plain HTTP, which is all that the emulator speaks.
        emulator.client("s3").delete_bucket_policy(Bucket=self.ids["Bucket"])

    def admin_password(self) -> str:
        secret = self.emulator.client("secretsmanager").get_secret_value(SecretId=self.ids["AdminPassword"])
        return str(secret["SecretString"])

    def configuration(self, binary: str) -> Any:
        return self.emulator.client("lambda").get_function_configuration(FunctionName=self.functions[binary])

    def settings(self) -> dict[str, str]:
        """The environment with which any of the functions runs outside the emulator, on this stack's resources."""
        settings: dict[str, str] = {}
        for binary in self.functions:
            settings |= self.configuration(binary)["Environment"]["Variables"]
        return settings | self.emulator.settings

    def write_environment(self, folder: Path) -> None:
        """`env.json` is for `sam local`, and `lambda.env` for `cargo lambda watch`."""
        settings = self.settings()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "env.json").write_text(json.dumps({"Parameters": settings}, indent=2))
        (folder / "lambda.env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))

    def _add_routes(self) -> None:
        """SAM hands the routes over as an OpenAPI body, which API Gateway imports and ministack does not."""
        gateway, api = self.emulator.client("apigatewayv2"), self.ids["ServerlessHttpApi"]
        stack = self.emulator.client("cloudformation").get_template(StackName=NAME, TemplateStage="Processed")
        body = stack["TemplateBody"]["Resources"]["ServerlessHttpApi"]["Properties"]["Body"]
        for path, methods in body["paths"].items():
            integration = methods["x-amazon-apigateway-any-method"]["x-amazon-apigateway-integration"]
            [logical_id] = re.findall(r"\$\{(\w+)\.Arn}", json.dumps(integration["uri"]))
            made = gateway.create_integration(
                ApiId=api,
                IntegrationType="AWS_PROXY",
                IntegrationUri=self.ids[logical_id],
                PayloadFormatVersion=integration["payloadFormatVersion"],
            )
            key = "$default" if path.endswith("$default") else f"ANY {path}"
            gateway.create_route(ApiId=api, RouteKey=key, Target=f"integrations/{made['IntegrationId']}")
