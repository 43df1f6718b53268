"""The page's fleet, alert and administration views."""

import hashlib
import json

from selenium.webdriver.support.select import Select

from browser import PASSWORD
from harness import simulate, wait_until, write_captures

MARKUP = "<script>x</script>"


def capture(serial, device="ATM-1", **more):
    return {"serial": serial, "time": "2024-05-01T10:00:00Z", "device": device, "currency": "CNY",
            "value": 100, **more}


def confirm(page, label):
    page.click(label)
    page.driver.switch_to.alert.accept()


def leave_a_device_waiting(site):
    config = "hall/agent.conf"
    site.cli("agents", "enrol", "hall", "--output", site.dir / "hall")
    path = write_captures(site.dir / "new.jsonl", [capture("CD12345678", "NEW-1")])
    site.agent("submit", path, config=config)
    site.start_agent(config)
    wait_until(lambda: site.rows("devices", "pending"), 60, "a waiting device")


def fill_every_view(site):
    """Returns each view's address, and a text that only its data puts there."""
    clone = [capture("AB12345678", branch=MARKUP), capture("AB12345678", "ATM-2", branch="South")]
    site.deliver(simulate(site.dir / "traffic.csv", 3000, "--end", "now"),
                 write_captures(site.dir / "clone.jsonl", clone))
    site.cli("devices", "set", "ATM-2", "--branch", "South")
    site.cli("watchlists", "add", "robbery", "AB12345678", "--note", MARKUP)
    wait_until(lambda: site.rows("alerts"), 60, "an alert")
    leave_a_device_waiting(site)
    event = site.rows("set-aside")[0]["id"]
    return {
        "fleet": "ATM-2", "fleet?device=ATM-2": "2024-05-01", "statistics": "CNY",
        "statistics?by=branch": "BR-001", "coverage?device=ATM-2": "South",
        "alerts": MARKUP,
        "watchlists": "robbery", "watchlists?name=robbery": MARKUP, "clones?search=true": MARKUP,
        "users": "admin", "users?name=admin": "admin", "agents": "hall", "approval": "NEW-1",
        "set-aside": "NEW-1", f"set-aside?id={event}": "CD12345678", "audit-log": "/v1/login",
    }


def charts(page):
    return page.driver.execute_script("return Object.keys(Chart.instances).length")


def test_every_view_shows_its_data_in_both_languages(page):
    views = fill_every_view(page.site)
    page.log_in("administrator")
    for count, switch in (("Count the sightings", "中文"), ("开始统计", "English")):
        for address, words in views.items():
            page.open(address)
            assert words in page.find("main").get_property("innerText"), address
            assert not page.all("[role=alert]"), address
            assert charts(page) == (3 if address.startswith("statistics") else 0)
        page.open("regions")
        page.click(count)
        page.see(f"{page.site.sightings():,}")
        assert charts(page) == 1
        page.click(switch)

    page.open("fleet?condition=behind&text=south")
    assert [row.text.split()[0] for row in page.all("tbody tr")] == ["ATM-2"]

    page.open("coverage")
    page.click("Make a signed copy")
    page.click("Download CSV")
    page.click("Download its manifest")
    table, manifest = (
        wait_until(lambda: [path for path in page.downloads.glob(f"coverage-*.{suffix}")
                            if path.stat().st_size], 60, suffix)[0].read_bytes()
        for suffix in ("csv", "json"))
    assert json.loads(manifest)["result_sha256"] == hashlib.sha256(table).hexdigest()
    assert json.loads(manifest)["whole"]


def test_a_watched_serial_raises_an_alert_that_is_acknowledged(page, tmp_path):
    site = page.site
    page.log_in("auditor").open("watchlists")
    page.submit(typed="ab 1234 5678\nCD1234567?", name="robbery", note="Case 17")
    page.see("2 added")
    site.deliver(write_captures(tmp_path / "seen.jsonl", [capture("AB12345678")]))
    wait_until(lambda: site.rows("alerts"), 60, "an alert")

    page.click("Its alerts")
    page.see("Case 17")
    page.click("Acknowledge")
    page.submit(comment="Police told")
    page.see("Police told")
    [alert] = site.rows("alerts")
    assert (alert["serial"], alert["acknowledged_by"], alert["comment"]) == (
        "AB12345678", "auditor", "Police told")

    page.open("watchlists?name=robbery")
    confirm(page, "Remove")
    page.see("1 removed")
    (tmp_path / "police.csv").write_text("冠字号码,备注\nEF12345678,警方提供\n", encoding="gb18030")
    page.find("[name=file]").send_keys(str(tmp_path / "police.csv"))
    Select(page.find("[name=encoding]")).select_by_value("GB18030")
    page.click("Apply")
    page.see("警方提供")
    assert len(site.rows("watchlists", "show", "robbery")) == 2
    confirm(page, "Delete the watchlist")
    page.see("There is no watchlist yet")

    page.click("Administration")
    page.see("Verify the log")
    page.find("summary").click()
    page.click("Verify")
    page.see("The log is intact")


def test_an_administrator_approves_a_device_and_manages_a_user(page):
    site = page.site
    leave_a_device_waiting(site)
    page.log_in("administrator").open("set-aside")
    page.click("Replay")
    page.see("It stays set aside")
    page.open("approval")
    confirm(page, "Approve")
    page.see("No device awaits approval")
    assert [row["device"] for row in site.rows("trace", "CD12345678")] == ["NEW-1"]

    page.open("agents?text=hall")
    confirm(page, "Revoke")
    page.see("Revoked hall")

    def log_in():
        body = json.dumps({"user": "li", "password": PASSWORD}).encode()
        return json.loads(site.http("/v1/login", body, token=None)[1]).get("role")

    page.open("users")
    page.submit(name="li", password=PASSWORD)
    page.see("Added li")
    assert log_in() == "teller"
    page.open("users?name=li")
    Select(page.find("[name=role]")).select_by_value("auditor")
    page.click("Set the role")
    page.see("Changed li")
    assert log_in() == "auditor"
    confirm(page, "Disable")
    page.see("Disabled")
    assert log_in() is None


def test_a_teller_is_shown_only_the_devices(page):
    page.log_in("teller").open("fleet")
    menu = {link.text for link in page.all("nav a")}
    assert "Fleet" in menu and not menu & {"Alerts", "Administration", "Coverage"}
    for address in ("statistics", "coverage", "alerts", "watchlists", "clones", "users", "agents",
                    "approval", "set-aside", "audit-log", "regions"):
        page.open(address)
        assert "Your role has no such page" in page.text(), address


def test_a_large_fleet_shows_a_page_with_the_worst_first(page):
    site = page.site
    roster = site.dir / "roster.csv"
    roster.write_text("device,branch\n" + "".join(f"Z-{i},B-{i % 50}\n" for i in range(10000)))
    site.deliver(write_captures(site.dir / "seen.jsonl", [capture("AB12345678")]))
    site.cli("enrol", roster, "--output", site.dir / "out")
    page.log_in("teller").open("fleet")
    assert "10,000\nNever reported" in page.text()
    rows = page.all("tbody tr")
    assert len(rows) == 100 and "Never reported" in rows[0].text
    page.submit(text="z-9999")
    wait_until(lambda: len(page.all("tbody tr")) == 1, 60, "the one device")
