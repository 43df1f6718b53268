"""Logging in with a browser, and what keeps other sites out."""

import json

from browser import PASSWORD


def test_a_session_needs_its_cookie_and_a_change_its_proof(site):
    body = json.dumps({"user": "li", "password": PASSWORD}).encode()
    assert site.http("/v1/users/add?name=li&role=teller", body)[0] == 200
    assert site.http("/v1/login?session", body, token=None)[0] == 403  # as another site's form
    status, answer, headers = site.http("/v1/login?session", body, token=None,
                                        headers={"Notetrail-CSRF": "none"})
    cookie, *attributes = headers["Set-Cookie"].split("; ")
    assert status == 200 and "token" not in json.loads(answer)
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes) and "Max-Age=" in str(attributes)

    def call(path, body=None, **more):
        return site.http(path, body, token=None, headers={"Cookie": cookie, **more})

    proof = json.loads(call("/v1/me")[1])["csrf"]
    assert call("/v1/logout", b"")[0] == 401
    assert call("/v1/logout", b"", **{"Notetrail-CSRF": proof[::-1]})[0] == 401
    assert "Max-Age=0" in call("/v1/logout", b"", **{"Notetrail-CSRF": proof})[2]["Set-Cookie"]
    assert call("/v1/me")[0] == 401


def test_the_page_may_load_nothing_from_outside(site):
    status, _, headers = site.http("/", token=None)
    policy = headers["Content-Security-Policy"]
    assert status == 200 and "default-src 'none'" in policy and "unsafe" not in policy
    assert "script-src" not in site.http("/v1/me")[2]["Content-Security-Policy"]
    assert site.http("/page/../sink.key", token=None)[0] == 404


def test_logging_in_and_out(page):
    page.add_user("li", "teller")
    page.driver.get(page.site.url + "/#/account")
    page.submit(user="li", password="wrong password")
    page.see("Wrong user or password")
    page.submit(password=PASSWORD)
    page.see("Change your password")
    assert page.driver.execute_script("return document.cookie") == ""

    page.click("中文")
    page.see("修改密码")
    page.submit(current=PASSWORD, password=PASSWORD + "!")
    page.see("会话已结束")
    page.submit(user="li", password=PASSWORD + "!")
    page.click("退出")
    page.see("登录")
