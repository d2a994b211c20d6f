"""Headless browsers from the PATH, for the reports' tests and their benchmark."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.remote.webdriver import WebDriver

PROGRAMS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), ("chromedriver",)),
    "firefox": (("firefox-esr", "firefox"), ("geckodriver",)),
}
_QUIET = "disable-gpu", "disable-quic", "disable-component-update", "disable-background-networking"


def programs_of(name: str) -> list[str] | None:
    """Return the paths of a browser and its driver, if both are installed."""
    found = [next(filter(None, map(shutil.which, names)), "") for names in PROGRAMS[name]]
    return found if all(found) else None


def start(name: str, downloads: Path) -> WebDriver:
    """Start a browser that saves files in `downloads` without asking."""
    browser, driver = programs_of(name) or ("", "")
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", value=False)
        kind, service = webdriver.Firefox, webdriver.FirefoxService(driver)
    else:
        options = webdriver.ChromeOptions()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in "headless", *_QUIET, *["no-sandbox"] * is_root:
            options.add_argument(f"--{flag}")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        kind, service = webdriver.Chrome, webdriver.ChromeService(driver)
    options.binary_location, options.enable_bidi = browser, True
    return kind(options, service)


def resize(driver: WebDriver, width: int, height: int) -> None:
    """Set the viewport, which may be narrower than a window can be."""
    viewport = {"width": width, "height": height}
    driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=viewport)
