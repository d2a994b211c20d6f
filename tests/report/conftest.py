import os

import pytest

from benchmarks import browsers
from tests.report.driving import AXE, Page

_RECORD_FAULTS = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message));
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
}"""


@pytest.fixture(scope="session", params=browsers.PROGRAMS)
def browser(request, tmp_path_factory):
    if not (browsers.programs_of(request.param) and AXE.exists()):
        is_required = os.environ.get("CI") and request.param == "chromium"
        message = f"needs {request.param} and its driver on the PATH, and npm install"
        (pytest.fail if is_required else pytest.skip)(message)
    folder = tmp_path_factory.mktemp(request.param)
    with browsers.start(request.param, folder) as driver:
        driver.script.pin(_RECORD_FAULTS)
        yield Page(driver, folder)
        driver.close()  # or Selenium would wait ten seconds for its own socket


@pytest.fixture
def visit(browser):
    """Open a page. The test then fails on any error, request or planted element."""
    yield browser.open
    assert browser.run("return window.faults") == []
    assert browser.run("return document.querySelectorAll('img, a').length") == 0
