"""The page's trace, journal, dispute and batch views."""

import base64
import json
import re
import time
import zipfile

from selenium.webdriver.common.print_page_options import PrintOptions

from browser import PASSWORD
from harness import csv_rows, simulate, wait_until, write_captures

BRANCH = "<script>alert(1)</script>"
CARD = "6222020000001234"


def note(serial, clock="10:00:00", **fields):
    return {"serial": serial, "device": "ATM-1", "time": f"2024-05-02T{clock}+08:00",
            "branch": BRANCH, "event": "withdrawal", "transaction": "T1", "currency": "CNY",
            "value": 100, "account": CARD, **fields}


def load(site, records):
    site.cli("import", write_captures(site.dir / "captures", records))


def texts(page, selector):
    return page.driver.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)


def requests(page, route):
    return page.driver.execute_script(
        "return performance.getEntriesByType('resource').map(e => e.name)"
        ".filter(name => name.includes(arguments[0]))", f"/v1/{route}")


def download(page, label, ending):
    page.click(label)
    return wait_until(lambda: [path for path in page.downloads.glob(f"lookup-*.{ending}")
                               if path.stat().st_size], 60, label)[0]


def test_a_teller_traces_a_note_to_its_transaction_and_device(page):
    load(page.site, [note("AB12345678"), note("AB1234?678"), note("AB12345679"),
                     note("AB12345678", "15:00:00", event="deposit", transaction="T2"),
                     note("AB12345678", "16:00:00", value=50, transaction="T3")])
    page.site.cli("import", simulate(page.site.dir / "a.fsn", 3, "--format", "fsn", "--images"))
    page.log_in("teller").find("[name=near]").send_keys(" ")
    page.submit(serial="ab 1234 5678")
    page.see("Near matches")
    assert len(page.all(".exact")) == 2 and len(page.all(".exact li")) == 3
    assert (texts(page, ".possible mark"), texts(page, ".near mark")) == (["?"], ["9"])
    assert BRANCH in page.text() and not page.all("main script")

    page.click("T1")
    page.see("Journal")
    assert sorted(texts(page, "td a.serial")) == ["AB12345678", "AB12345679", "AB1234?678"]
    page.click("ATM-1")
    page.see("Deposit")
    assert len(page.all("tbody tr")) == 3

    page.open("trace?serial=ZZ00000000")
    page.driver.switch_to.active_element.send_keys("ZZ00000001\n")  # replaces the last serial
    wait_until(lambda: requests(page, "trace?serial=ZZ00000001&"), 60, "the next trace")
    page.settle()
    assert "Not found" in page.text() and "No agent vouches for it" in page.text()
    page.open("trace?serial=AB1..")
    assert "Check what you entered" in page.text() and "Not found" not in page.text()

    page.open(f"trace?serial={page.site.rows('events', '--notes', '--with-images')[0]['serial']}")
    wait_until(lambda: page.find("img.strip").get_property("naturalWidth"), 60, "the image")

    assert "Batch lookup" not in page.text()
    for address in "batch", "job?id=1":
        page.open(address)
        assert "Your role has no such page" in page.text()


def test_a_large_result_comes_in_pages_and_asks_only_for_images_in_sight(page):
    load(page.site, [note(f"AB{number:08}") for number in range(20000)])
    page.log_in("teller")
    for address in "journal?transaction=T1", "trace?serial=AB000?????":
        page.open(address)
        first = texts(page, "td .serial, h3 .serial")
        page.click("Next")
        page.see("Page 2")
        assert len(first) == 100 and len({*first, *texts(page, "td .serial, h3 .serial")}) == 200
    page.see("No image")
    assert len(requests(page, "image")) < 40


def test_a_dispute_from_the_form_to_the_printed_notice(page):
    load(page.site, [note(f"AB{number:08}", amount=20000) for number in range(200)]
         + [note("CD11111111", "10:20:00", transaction="T2", amount=100)])
    page.log_in("teller").click("Disputes")
    page.see("Withdrawn around")
    page.submit(serial="AB00000007", branch=BRANCH, around="2024-05-02 10:10", card=CARD)
    page.see("Pick the withdrawal")
    assert len(page.all("tbody tr")) == 2 and "card=1234" in page.driver.current_url
    page.click("Pick")
    page.see("Paid out by us")
    page.click("中文")
    page.see("该冠字号码在本笔取款付出的钞票之中")
    assert page.site.rows("cases") == []

    page.click("建立查询单")
    page.see("查询单 1")
    assert "系本行付出" in page.text()
    page.click("English")
    page.submit(text=f"<b>Card</b> {CARD}")
    page.see("<b>Card</b> ****1234")
    assert "Confirm as second checker" not in page.text()
    assert CARD[:8] not in str(requests(page, ""))

    page.add_user("colleague", "teller")
    page.click("Log out")
    page.submit(user="colleague", password=PASSWORD)
    page.click("Confirm as second checker")
    page.see("Checked by")
    page.submit(result="Note exchanged")
    page.see("Closed by")
    notices = [link.get_property("href") for link in page.all("a[target]")]
    page.click("Cases")
    page.see("Paid out")
    assert {"Closed", "colleague", "Note exchanged", BRANCH} <= set(texts(page, "td"))

    a4 = PrintOptions()
    a4.page_width, a4.page_height = 21.0, 29.7
    for notice, verdict in zip(notices, ["系本行付出", "Paid out by us"], strict=True):
        page.driver.get(notice)
        assert verdict in page.text() and BRANCH in page.text()
        printed = base64.b64decode(page.driver.print_page(a4))
        assert len(re.findall(rb"/Type /Page\b", printed)) == 1


def test_an_auditor_looks_up_a_file_and_a_pasted_list(page):
    site = page.site
    load(site, [note("AB12345678")])
    listed = site.dir / "police.csv"
    exhibit = "证物" * 250  # so that the file goes up in two parts
    listed.write_text("冠字号码,备注\nAB12345678,一\n合计,二\n"
                      + "".join(f"ZZ{number:08},{exhibit}\n" for number in range(4500)), "gb18030")
    page.log_in("auditor").click("Batch lookup")
    page.find("[type=file]").send_keys(str(listed))
    page.find("[name=encoding]").send_keys("GB")
    page.click("Look up")
    page.see("Download XLSX")
    assert texts(page, ".counts dd") == ["4,502", "1", "4,500", "1"]
    assert len(requests(page, "jobs/upload")) == 2 and "No agent vouches for it" in page.text()
    assert csv_rows(download(page, "Download CSV", "csv").read_text("utf-8-sig"))[0]["备注"] == "一"
    workbook = download(page, "Download XLSX", "xlsx")
    assert zipfile.is_zipfile(workbook)
    site.cli("manifest", "verify", download(page, "XLSX manifest", "manifest"),
             "--result", workbook, "--list", listed)

    page.click("Look up another list")
    page.see("police.csv")
    page.driver.execute_script(
        "const clipboardData = new DataTransfer();"
        "clipboardData.setData('text', 'AB12345678\\n'.repeat(10000));"
        "arguments[0].dispatchEvent(new ClipboardEvent('paste', {clipboardData}))",
        page.find("textarea"))
    page.click("Look up")
    page.see("Download XLSX")
    assert texts(page, ".counts dd") == ["10,000", "10,000", "0", "0"]

    page.open("batch")
    page.driver.execute_script(
        "const dataTransfer = new DataTransfer();"
        "dataTransfer.items.add(new File([new Uint8Array([0xb9, 0xda, 0xd7, 0xd6])], 'gbk.csv'));"
        "arguments[0].dispatchEvent(new DragEvent('drop', {dataTransfer}))", page.find(".drop"))
    page.click("Look up")
    page.see("Check the file and its encoding")


def test_a_job_is_polled_only_while_it_is_shown_and_can_be_cancelled(page):
    job = json.loads(page.site.http("/v1/jobs/create?name=waiting", b"")[1])["id"]
    page.log_in("administrator").open(f"job?id={job}")
    wait_until(lambda: len(requests(page, "jobs/show")) > 1, 60, "a poll")
    page.open("batch")
    polls = len(requests(page, "jobs/show"))
    time.sleep(2)
    assert len(requests(page, "jobs/show")) <= polls + 1  # one may have been on its way

    page.click("waiting")
    page.click("Cancel")
    page.see("This lookup was cancelled")
    assert page.site.rows("jobs")[0]["state"] == "cancelled"
