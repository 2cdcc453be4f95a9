"""Real headless Chromium for tests. Import the fixtures `browser` and `page` into a test module."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

WIDE, NARROW = {"width": 1280, "height": 900}, {"width": 375, "height": 740}
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def launch():
    """The Chromium on PATH, with WebGL drawn by the CPU."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        with driver.chromium.launch(executable_path=CHROMIUM, args=flags) as chromium:
            yield chromium


@pytest.fixture(scope="module")  # Playwright's event loop would block others' `asyncio.run`
def browser():
    pytest.importorskip("playwright")
    if CHROMIUM is None:
        pytest.skip("chromium is not on PATH")
    with launch() as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A page that fails its test on a console error or a request that would leave the machine.

    Such a request is stopped. A test that expects an error takes it out of `page.errors`.
    """
    with browser.new_context(viewport=WIDE) as context:
        page = context.new_page()
        page.errors, page.outside = [], []

        def stop(route):
            page.outside.append(route.request.url)
            route.abort()

        context.route(_is_outside, stop)
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        yield page
    assert page.errors == []
    assert page.outside == []


def download(page, button):
    """Click a locator, and give the name and bytes of the file that the browser saves."""
    with page.expect_download() as started:
        button.click()
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()


def _is_outside(url):
    return urlsplit(url).hostname not in (None, "127.0.0.1", "localhost")
