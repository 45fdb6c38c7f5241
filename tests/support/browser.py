"""Headless Chromium, as installed on the machine."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from . import missing


@contextmanager
def chromium():
    program = shutil.which("chromium") or missing("Chromium")
    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


def log_in(page, url, name, password):
    page.goto(url)
    page.fill("[name=name]", name)
    page.fill("[name=password]", password)
    page.press("[name=password]", "Enter")
    page.wait_for_selector("#filters")
    page.wait_for_load_state()  # the keys work once the scripts have run
