"""The Chromium that is on this machine, kept from calling home."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PATH = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        quiet = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")
        yield playwright.chromium.launch(executable_path=PATH, args=[*quiet, *flags])
