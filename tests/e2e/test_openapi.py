"""A real sink's answers, against the OpenAPI description that it serves."""

import json
import urllib.parse

from jsonschema import Draft202012Validator

from harness import csv_rows, json_lines, simulate, wait_until, write_captures

NOT_CALLED = {
    "POST /v1/receipts": "its request and answer are signed binary envelopes, with no schema",
    "POST /v1/watched": "its request and answer are signed binary envelopes, with no schema",
    "POST /v1/import": "only the CLI makes its binary payload; its answer is that of a restore",
    "POST /v1/retention/run": "retention is off here; its answer is that of a preview",
}
SERIAL, STRANGER, PASSWORD = "AB11111111", "ZY98765432", "a long enough password"
DAY = {"from": "2024-05-02", "to": "2024-05-02"}
LIST = f"{SERIAL}\n{STRANGER}\nnot a serial!\n".encode()


class Api:
    """Calls operations, and holds each answer against the description."""

    def __init__(self, site):
        self.site = site
        self.description = json.loads(site.http("/v1/openapi.json", token=None)[1])
        self.operations = {f"{method.upper()} {path}": operation
                           for path, item in self.description["paths"].items()
                           for method, operation in item.items()}
        self.checked = set()
        self.summary = None

    def resolve(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self.description["components"][kind][name]

    def validate(self, what, schema, value, closed=False):
        schema = {**schema, "components": self.description["components"]}
        if closed:
            schema["unevaluatedProperties"] = False
        faults = [f"{list(cause.absolute_path)}: {cause.message}"
                  for fault in Draft202012Validator(schema).iter_errors(value)
                  for cause in fault.context or [fault]]
        assert not faults, f"{what}: {faults}"

    def check_summary(self, name, response, text):
        header = self.resolve(response.get("headers", {}).get("Notetrail-Summary", {}))
        assert header if text else not header.get("required"), f"{name}: summary {text}"
        self.summary = json.loads(text or "{}")
        if text:
            self.validate(name, header["content"]["application/json"]["schema"], self.summary)

    def check_body(self, name, response, media_type, body):
        if "content" not in response:
            assert not body, name
            return True
        assert media_type in response["content"], f"{name}: {media_type}"
        schema = response["content"][media_type].get("schema")
        if not schema:
            return body
        values = json_lines(body.decode()) if media_type.endswith("jsonl") else [json.loads(body)]
        for value in values:
            # The tests' lists have no columns of their own, which a lookup would carry along.
            self.validate(name, schema, value, closed=schema.get("$ref", "").endswith("LookupRow"))
        return values if media_type.endswith("jsonl") else values[0]

    def call(self, method, path, body, status=200, token="own", **query):
        path = path if path.startswith("/") else f"/v1/{path}"
        name = f"{method} {path}"
        address = f"{path}?{urllib.parse.urlencode(query)}"
        got, answer, headers = self.site.http(address, body, token)
        assert got == status, f"{name}: {answer}"
        responses = self.operations[name]["responses"]
        response = self.resolve(responses.get(str(got), responses["default"]))
        self.check_summary(name, response, headers["Notetrail-Summary"])
        value = self.check_body(name, response, headers.get_content_type(), answer)
        if got == 200 and value:  # an answer with no rows proves nothing of its columns
            self.checked.add(name)
        return value

    def get(self, path, /, **query):
        return self.call("GET", path, None, **query)

    def post(self, path, body=b"", /, **query):
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        return self.call("POST", path, body, **query)


def note(device, **fields):
    return {"serial": SERIAL, "device": device, "time": "2024-05-02T10:00:00+08:00",
            "event": "withdrawal", "transaction": f"T-{device}", "currency": "CNY", "value": 100,
            "amount": 100, "account": "6222020000001234", "branch": "North", "container": "BOX",
            **fields}


def deliver_traffic(api):
    site = api.site
    api.post("watchlists/add", f"{SERIAL}\nCD00000001..CD00000009\n".encode(), name="stolen")
    own = [note("A"), note("B", branch="South", event="deposit"),
           note("C", event="load", transaction=None, time="2024-05-02T08:00:00+08:00"),
           note("C", serial="??????????")]
    site.deliver(simulate(site.dir / "traffic.csv", 300, "--devices", 7, "--days", 1),
                 simulate(site.dir / "images.fsn", 3, "--format", "fsn", "--images"),
                 write_captures(site.dir / "own.jsonl", own))
    token = api.post("tokens/create", label="counter", device="D")["token"]
    api.post("captures", note("D", serial="EF33333333"), token=token)


def ask_questions(api):
    assert list(csv_rows(api.get("trace", serial=SERIAL, format="csv").decode())[0]) == list(
        api.get("trace", serial=SERIAL, limit=1)[0])
    api.get("trace", serial=STRANGER)
    api.get("trace", serial=SERIAL, format="fsn")
    api.get("search", prefix="AB")
    api.get("statistics", by="branch")
    api.get("statistics", per="total")
    api.get("clones", doubtful=1, limit=5)
    api.get("journal", device="A", events=1)
    api.get("transaction", transaction="T-A")
    api.get("container", container="BOX", format="fsn")
    api.get("events", limit=20)
    [pictured] = api.get("events", notes=1, limit=1, **{"with-images": 1})
    api.get("image", **{key: pictured[key] for key in ("serial", "time", "device")})
    api.get("image", serial=STRANGER, status=404)
    api.get("trace", status=400)
    api.get("trace", serial=SERIAL, token=None, status=401)


def settle_disputes(api, colleague):
    api.get("withdrawals", branch="North", **DAY)
    assert api.get("dispute", serial=SERIAL, branch="North", **DAY)["choose"]
    assert api.get("dispute", serial=SERIAL, device="C", **DAY)["cassettes"]["matches"]
    assert api.get("dispute", serial=SERIAL, device="none", **DAY)["withdrawal"] is None
    number = api.post("dispute", serial=SERIAL, value=100, device="A", **DAY)["case"]
    api.post("cases/comment", {"text": "The customer rang."}, number=number)
    api.post("cases/check", number=number, token=colleague)
    api.post("cases/close", {"result": "refunded"}, number=number)
    api.post("cases/check", number=number, status=409)
    api.get("cases")
    api.get("cases/show", number=number)
    api.get("cases/notice", number=number)


def look_up_lists(api):
    api.post("lookup", LIST)
    api.post("lookup", LIST, summary=1)
    job = api.post("jobs/create", name="list", **DAY)["id"]
    api.post("jobs/upload", LIST, id=job, offset=0)
    api.post("jobs/start", id=job, bytes=len(LIST))
    wait_until(lambda: api.get("jobs/show", id=job)["state"] == "done", what="the job's end")
    api.get("jobs/result", id=job)
    api.get("jobs/result", id=job, format="xlsx")
    api.get("jobs/manifest", id=job)
    api.post("jobs/cancel", id=api.post("jobs/create")["id"])
    api.get("jobs")
    api.get("key")


def watch(api):
    alerts = wait_until(lambda: api.get("alerts", list="stolen"), what="an alert")
    api.post("alerts/acknowledge", key=alerts[0]["key"], comment="seen")
    api.get("alerts", limit=20)
    api.get("watchlists")
    api.get("watchlists/entries", name="stolen")
    api.post("watchlists/remove", SERIAL.encode(), name="stolen")
    api.post("watchlists/delete", name="stolen")


def keep_devices(api):
    api.post("enrolment", {"branches": {"North": {"latitude": 31.23, "longitude": 121.47}}})
    api.post("devices/set", device="A", kind="atm", label="Lobby", branch="North")
    api.post("devices/alias", device="A", id="A-old", **DAY)
    api.get("devices/history", device="A")
    api.get("devices")
    api.get("branches")
    api.get("gaps")
    api.get("coverage", **DAY)


def set_events_aside(api):
    site, config = api.site, "out/agent.conf"
    site.cli("agents", "enrol", "hall", "--device", "E", "--output", site.dir / "out")
    site.agent("submit", write_captures(site.dir / "stray.jsonl", [note("X")]), config=config)

    def flush_until_pending():
        site.agent("flush", "--timeout", 1, config=config, status=None)
        return api.get("devices/pending")

    wait_until(flush_until_pending, what="a pending device")
    [waiting] = api.get("set-aside")
    api.get("set-aside/records", id=waiting["id"])
    block = api.get("set-aside/bytes", id=waiting["id"])
    api.post("set-aside/replay", all=1)
    api.post("devices/approve", device="X")
    api.post("blocks", block[:-1] + bytes([block[-1] ^ 1]), token=None)
    [damaged] = api.get("set-aside")
    api.get("set-aside/records", id=damaged["id"])
    api.post("set-aside/discard", id=damaged["id"])
    api.get("agents")
    api.post("agents/revoke", name="hall")


def manage_users(api, colleague):
    api.get("me", token=colleague)
    api.get("users", token=colleague, status=403)
    api.get("tokens")
    api.post("logout", token=colleague)
    made = api.post("tokens/create", label="script", user="li", days=1)
    api.post("password", {"current": PASSWORD, "password": PASSWORD + "!"}, token=made["token"])
    api.post("tokens/revoke", id=made["id"])
    api.post("users/set", name="li", role="auditor")
    api.post("users/disable", name="li")
    api.get("users")


def operate(api):
    api.get("/healthz", token=None)
    api.get("/healthz", token=None, probe=api.post("probes")["probe"])
    api.get("/metrics", token=None)
    api.get("openapi.json", token=None)
    api.get("regions")
    api.post("retention/preview", days=1)
    api.get("audit-log", limit=20)
    api.post("audit-log/verify")
    api.post("restore", api.get("backup"))
    # A sound store has no problem to list, so CSV's header stands in for a row.
    columns = api.post("verify", format="csv").decode().strip().split(",")
    assert columns == list(api.description["components"]["schemas"]["Problem"]["properties"])


def test_every_answer_fits_the_description(site):
    api = Api(site)
    for schema in api.description["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
    api.post("users/add", {"password": PASSWORD}, name="li")
    colleague = api.post("login", {"user": "li", "password": PASSWORD}, token=None)["token"]
    deliver_traffic(api)
    ask_questions(api)
    settle_disputes(api, colleague)
    look_up_lists(api)
    watch(api)
    keep_devices(api)
    set_events_aside(api)
    manage_users(api, colleague)
    operate(api)
    assert api.operations.keys() - api.checked == NOT_CALLED.keys()
