import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from studies import ROOT, typologia


def pytest_configure():
    """The tests' processes fill the cores already, and idle BLAS threads would spin on them."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share a study in one process, and begin with the long tests."""
    for item in items:
        if "example" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("example"))
    items.sort(key=lambda item: not item.get_closest_marker("workflow"))


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The results of the example study, and what the command said."""
    output = tmp_path_factory.mktemp("example")
    return output, typologia("run", "--output", output, cwd=ROOT)


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if path is None and not os.environ.get("TYPOLOGIA_REQUIRE_ALL"):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def open_report(browser):
    """Open a page, and fail afterwards if it raised an error or asked for anything else."""
    faults = []

    def opened(path, width=1280):
        page = browser.new_page(viewport={"width": width, "height": 900})
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        return page

    yield opened
    assert not faults
