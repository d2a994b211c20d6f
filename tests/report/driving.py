"""A report in a browser, as a reader drives it."""

import base64
import io
import json
import re
import time
from pathlib import Path

from pypdf import PdfReader
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.print_page_options import PrintOptions

from benchmarks import browsers

DESKTOP, PHONE = 1300, 390
MARKUP = '</script><img src="planted.png" onerror="window.planted=1"><a href="x">&amp;</a>'
AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"

_TEXTS = """return [...document.querySelectorAll(arguments[0])]
  .filter((found) => found.checkVisibility())
  .map((found) => found.innerText.replace(/\\s+/g, " ").trim())"""
_IS_IN_VIEW = """const box = arguments[0].getBoundingClientRect();
  const top = document.elementFromPoint(box.x + box.width / 2, box.y + Math.min(box.height / 2, 8));
  return arguments[0].contains(top)"""
# Text that leaves the window, is cut by its own box, or lies on its neighbour.
_BROKEN = """const boxOf = (found) => found.getBoundingClientRect();
  const all = document.querySelectorAll(".tick > span, .y-ticks > span, .axis-name");
  const meet = (a, b) => a.left < b.right && b.left < a.right
    && a.top < b.bottom && b.top < a.bottom;
  const labels = [...all].filter((label) => label.checkVisibility());
  return labels.filter((label) => boxOf(label).left < 0 || boxOf(label).right > innerWidth
      || label.scrollWidth > label.clientWidth + 1
      || labels.some((other) => other !== label && meet(boxOf(label), boxOf(other))))
    .map((label) => label.textContent)"""


def data_of(html):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    text = re.search(r'application/json">(.*?)</script>', html, re.DOTALL)[1]
    return json.loads(text, parse_constant=refuse)


class Page:
    def __init__(self, driver, folder):
        self.driver, self.folder, self.run = driver, folder, driver.execute_script

    def open(self, html, width=DESKTOP, *, scripts=True):
        """Without scripts, the page is as a mail preview leaves it."""
        html = html if scripts else re.sub(r"<script.*?</script>", "", html, flags=re.DOTALL)
        (path := self.folder / f"{time.monotonic_ns()}.html").write_text(html, "utf-8")
        browsers.resize(self.driver, width, 800)
        self.driver.get(path.as_uri())
        return self

    def find(self, selector, at=0):
        return self.driver.find_elements("css selector", selector)[at]

    def texts(self, selector):
        """Return the text of whatever matches and is shown."""
        return self.run(_TEXTS, selector)

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def column(self, table, name):
        heads = self.run(
            "return [...document.querySelectorAll(arguments[0])].map((head) => head.textContent)",
            f"{table} thead th",
        )
        return self.texts(f"{table} tbody tr > :nth-child({heads.index(name) + 1})")

    def centred(self, selector, at=0):
        found = self.find(selector, at)
        self.run("arguments[0].scrollIntoView({ block: 'center', inline: 'center' })", found)
        return found

    def click(self, selector, at=0):
        ActionChains(self.driver, 0).click(self.centred(selector, at)).perform()

    def type(self, selector, text, at=0):
        self.centred(selector, at).send_keys(text)

    def press(self, *keys):
        ActionChains(self.driver, 0).send_keys(*keys).perform()

    def tab_to(self, selector):
        """Go forward by Tab alone, and require that each stop can be seen."""
        for _ in range(150):
            self.press(Keys.TAB)
            if self.has_focus(selector):
                assert self.is_in_view(self.driver.switch_to.active_element), selector
                return
        raise AssertionError(f"Tab never reached {selector}")

    def has_focus(self, selector):
        return self.run("return document.activeElement.matches(arguments[0])", selector)

    def is_in_view(self, found):
        return self.run(_IS_IN_VIEW, self.find(found) if isinstance(found, str) else found)

    def drag(self, selector, start, end, *, at=0, by="mouse"):
        """Drag between two places, given as shares of an element from its top left."""
        box = self.run("return arguments[0].getBoundingClientRect()", self.centred(selector, at))
        actions = ActionBuilder(self.driver, mouse=PointerInput(by, by), duration=0)
        for step in range(5):
            x, y = (a + (b - a) * step / 4 for a, b in zip(start, end, strict=True))
            place = round(box["x"] + x * box["width"]), round(box["y"] + y * box["height"])
            actions.pointer_action.move_to_location(*place).pause(0.02)
            if not step:
                actions.pointer_action.pointer_down()
        actions.pointer_action.pointer_up()
        actions.perform()
        actions.clear_actions()

    def downloaded(self):
        """Return the file that is being saved, under a name of its own."""
        saved = self.folder / "short-list.csv"
        for _ in range(300):
            if saved.exists() and saved.stat().st_size:
                return saved.rename(self.folder / f"{time.monotonic_ns()}.csv")
            time.sleep(0.05)
        raise AssertionError("nothing was downloaded")

    def printed(self):
        """Return the text on A4 paper, with single spaces."""
        options = PrintOptions()
        options.set_page_size(PrintOptions.A4)
        pages = PdfReader(io.BytesIO(base64.b64decode(self.driver.print_page(options)))).pages
        return " ".join(" ".join(page.extract_text() for page in pages).split())

    def broken_labels(self):
        assert self.run("return document.documentElement.scrollWidth <= innerWidth")
        return self.run(_BROKEN)

    def violations(self):
        """Return all that axe finds, of any impact."""
        self.run(AXE.read_text("utf-8"))
        return self.driver.execute_async_script(
            "window.axe.run({ resultTypes: ['violations'] }).then(({ violations }) =>"
            "  arguments[0](violations.map(({ id, nodes }) => [id, nodes[0].html])))"
        )
