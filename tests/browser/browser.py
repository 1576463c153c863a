"""A copy of the built site, a server for it, and Chromium."""

import base64
import functools
import io
import json
import os
import shutil
import tempfile
import threading
import time
import unittest
from collections.abc import Callable
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

ROOT = Path(__file__).resolve().parents[2]
# Only a hang takes this many seconds, on any machine.
PATIENCE = 120
QUIET = "--no-first-run --disable-background-networking --disable-component-update --disable-sync"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def wait_for(what: str, probe: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not probe():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


class BrowserTest(unittest.TestCase):
    """Each test has a site and a browser of its own, with a view of 320x200."""

    browser_flags = ""

    def setUp(self) -> None:
        self.site = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "target/site", self.site, dirs_exist_ok=True)
        handler = functools.partial(QuietHandler, directory=self.site)
        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        self.address = f"http://127.0.0.1:{server.server_port}"

        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or "chromium"
        flags = f"--headless --disable-gpu --disable-quic {QUIET} {self.browser_flags}".split()
        # Chromium's sandbox does not start as root.
        for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        service = Service(shutil.which("chromedriver") or "chromedriver")
        self.browser = self.enterContext(webdriver.Chrome(options, service))
        self.resize(320, 200)

    def js(self, body: str) -> Any:
        return self.browser.execute_script(body)

    def devtools(self, command: str, **parameters: object) -> None:
        self.browser.execute_cdp_cmd(command, parameters)

    def before_each_page(self, source: str) -> None:
        self.devtools("Page.addScriptToEvaluateOnNewDocument", source=source)

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 0, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)

    def open(
        self, flags: str, files: dict[str, bytes] | None = None, game: str = "cubelet-game"
    ) -> None:
        """Gives a page what the tool's `--flag` and `--files` would, and waits until it has loaded."""
        folder = self.site / game
        page = json.loads((folder / "page.json").read_text())
        page["flags"] = flags.split()
        for name, contents in (files or {}).items():
            (folder / "files" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "files" / name).write_bytes(contents)
            page["files"].append([name, len(contents)])
        (folder / "page.json").write_text(json.dumps(page))
        # The server compares times in whole seconds, and would say that nothing has changed.
        self.devtools("Network.clearBrowserCache")
        self.browser.get(f"{self.address}/{game}/")
        self.wait_until_loaded()

    def wait_until_loaded(self) -> None:
        wait_for("the page", lambda: self.state() not in (None, "loading"))

    def state(self) -> Any:
        return self.js("return document.documentElement.dataset.state")

    def message(self) -> Any:
        return self.js("return document.getElementById('message').textContent")

    def wait_for_end(self, state: str = "ended") -> None:
        wait_for("the end", lambda: self.state() != "running")
        self.assertEqual(self.state(), state, self.message())

    def wait_frames(self, count: int = 5) -> None:
        self.js(
            "const frame = () => new Promise(requestAnimationFrame);"
            f"for (let index = 0; index < {count}; index++) await frame();"
        )
        self.assertEqual(self.state(), "running", self.message())

    def canvas(self) -> Image.Image:
        url = self.js("return document.querySelector('canvas').toDataURL()")
        return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")

    def saved(self, name: str, game: str = "cubelet-game") -> Any:
        """A JSON file that a game has written, or `None`."""
        return json.loads(self.js(f"return localStorage['cubelet:{game}:{name}'] ?? 'null'"))

    def leave(self) -> None:
        self.browser.get(f"{self.address}/")
