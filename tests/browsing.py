"""Headless Chromium, which can reach no host."""

import shutil

from selenium import webdriver
from selenium.webdriver.support.ui import WebDriverWait


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "no-proxy-server"):
            options.add_argument(f"--{flag}")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        # With the driver named, Selenium starts no manager, which would download and report.
        super().__init__(
            options, webdriver.ChromeService(shutil.which("chromedriver") or "missing")
        )

    def visit(self, site, page=""):
        """The text of a page, which must have loaded without an error."""
        self.get("about:blank")
        self.get(f"{(site / 'index.html').as_uri()}#/{page}")
        WebDriverWait(self, 60).until(lambda _: self.all("h1"))
        assert not self.get_log("browser")
        return self.all("main")[0].text

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def imitate(self, width, height, scheme):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
