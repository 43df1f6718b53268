"""Drives the web page in headless Chromium."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from harness import wait_until

PASSWORD = "correct horse battery"


def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update", "no-proxy-server",
                 "disable-dev-shm-usage", "lang=en", "window-size=1366,768"):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, driver, site, downloads):
        self.driver, self.site, self.downloads = driver, site, downloads

    def add_user(self, name, role):
        body = f'{{"password": "{PASSWORD}"}}'.encode()
        assert self.site.http(f"/v1/users/add?name={name}&role={role}", body)[0] == 200

    def log_in(self, role):
        """As a new user, named after the role."""
        self.add_user(role, role)
        self.driver.get(self.site.url)
        self.submit(user=role, password=PASSWORD)
        self.see("Log out")
        return self

    def open(self, address):
        self.driver.execute_async_script(
            "const [hash, done] = arguments; if (location.hash === hash) done();"
            "addEventListener('hashchange', () => done(), {once: true}); location.hash = hash",
            f"#/{address}")
        self.settle()

    def settle(self):
        wait_until(lambda: not self.all("[aria-busy]"), 60, "the end of loading")

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        return wait_until(lambda: self.all(selector), 60, selector)[0]

    def text(self):
        return self.driver.execute_script("return document.body.innerText")

    def see(self, words):
        wait_until(lambda: words in self.text(), 60, f'"{words}"')
        self.settle()

    def click(self, label):
        path = f'//*[self::a or self::button][normalize-space()="{label}"]'
        wait_until(lambda: self.driver.find_elements(By.XPATH, path), 60, label)[0].click()

    def submit(self, **values):
        """Types into the named fields, and presses Enter in the last."""
        for name, value in values.items():
            control = self.find(f"[name='{name}']")
            control.clear()
            control.send_keys(value)
        control.send_keys(Keys.ENTER)

    def faults(self):
        """Script errors and breaches of the content security policy. A refused request is none."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["source"] != "network"]
