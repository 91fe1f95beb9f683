"""What goes through the bucket: uploads, large records, and answers that Lambda cannot carry."""

import requests
from support.tenant import INVOICE, TIMER

MB = 1 << 20


def stage(tenant, size):
    return tenant.post("/api/a/uploads", {"size": size}, 201)


def test_a_model_is_deployed_from_a_signed_upload(tenant):
    model = TIMER.read_bytes() + b"<!--" + b"x" * (3 * MB) + b"-->"
    ticket = stage(tenant, len(model))
    named = {"uploadId": ticket["uploadId"]}
    assert tenant.post("/api/a/definitions/deploy", named, 409)["code"] == "upload_incomplete"
    assert requests.put(ticket["url"], model, headers=ticket["headers"]).status_code == 200
    version = tenant.post("/api/a/definitions/deploy", named)["definitionId"]
    assert tenant.send("GET", f"/api/a/definitions/timer/versions/{version}/xml").content == model


def test_a_signed_upload_takes_only_its_own_length_and_type(tenant):
    ticket = stage(tenant, 7 * MB)

    def put(size, content_type):
        return requests.put(ticket["url"], bytes(size), headers={"content-type": content_type}).status_code

    signed_type = ticket["headers"]["content-type"]
    assert [put(7 * MB + 1, signed_type), put(7 * MB, "text/html"), put(7 * MB, signed_type)] == [403, 403, 200]


def test_a_model_in_latin_1_comes_back_byte_for_byte(tenant):
    model = TIMER.read_text().replace("UTF-8", "ISO-8859-1").encode("latin-1")
    version = tenant.post("/api/a/definitions/deploy", files={"file": ("model.bpmn", model)})["definitionId"]
    assert tenant.send("GET", f"/api/a/definitions/timer/versions/{version}/xml").content == model


def test_an_answer_beyond_six_megabytes_is_fetched_from_the_bucket(tenant):
    tenant.deploy(INVOICE)
    tenant.bot()
    first, second = "a" * (3 * MB + 500_000), "b" * (3 * MB + 500_000)
    instance = tenant.start("invoice", number="1", amount=1, first=first)
    [task] = tenant.tasks(instance)
    tenant.post(f"/api/a/tasks/{task['id']}/complete", {"variables": {"approved": True, "second": second}})

    answer = tenant.send("GET", f"/api/a/instances/{instance}")
    assert [each.status_code for each in [*answer.history, answer]] == [303, 200]
    assert answer.headers["content-type"] == "application/json"
    variables = answer.json()["variables"]
    assert (variables["first"] == first, variables["second"] == second) == (True, True)
