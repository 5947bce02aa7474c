"""The HTML pages, in real headless Chromium."""

import re
import shlex
import shutil
import subprocess
import warnings
from urllib.parse import unquote

import pytest
from playwright.sync_api import sync_playwright
from runs import run

HOSTILE = "</title><script>window.ran = 1</script> | *a* [b](javascript:c) &lt; `d`"
LINK = "https://example.invalid/a_(b)_*c*?d=1&e=[f](g)"

STUDY = f"""
format = 1
title = '{HOSTILE}'
question = '{HOSTILE}'
page = '''
{{{{ table("cells") }}}}

{{{{ plot("bars") }}}}

<script>window.ran = 1</script>

![far](https://example.invalid/a.png) [trap](javascript:window.ran=1)
'''

[rules]
pool = "1-6"
hand = 3
targets = "1-20"

[tables.cells]
sql = '''
SELECT * FROM (VALUES (9, '{HOSTILE}'), (100000, 'b'), (NULL, 'c'), (-20, 'd'), (-3, 'e')) AS t(number, label)'''

[plots.bars]
kind = "bars"
table = "cells"
x = "label"
y = "number"
series = "label"
caption = '{HOSTILE}'

[findings]
'{HOSTILE}' = "{{{{ cells[0].label }}}}"

[sources.'{HOSTILE}']
citation = '{HOSTILE}'
link = "{LINK}"
published = true

[[figures]]
name = '{HOSTILE}'
table = "cells"
column = "label"
row = {{ number = 9 }}
source = '{HOSTILE}'
published = '{HOSTILE}'
"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        reason = "no chromium on PATH, so the HTML pages were not tested in a browser"
        warnings.warn(reason, stacklevel=1)
        pytest.skip(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def made(reachmap, tmp_path_factory):
    """A folder with the pages of a hostile study and of a dataset."""
    folder = tmp_path_factory.mktemp("pages")
    (folder / "my game.toml").write_text(STUDY)
    for arguments in (
        ["analyze", "my game.toml"],
        ["enumerate", "--pool", "1-12", "--hand", "4", "--targets", "1-200", "--out", "dozen"],
        ["report", "dozen"],
    ):
        subprocess.run([reachmap, *arguments], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def phone(browser):
    """A narrow page. It must fetch nothing but HTML files, and log no error."""
    page = browser.new_page(viewport={"width": 360, "height": 740})
    faults = []
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    yield page
    page.close()
    assert faults == []


def luminance(colour):
    channels = [int(channel) / 255 for channel in colour.removeprefix("rgb(").removesuffix(")").split(",")]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


# Each check gives what it finds wrong with a page.
CHECKS = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const box = (node) => node.getBoundingClientRect();
    const texts = (nodes) => nodes.map((node) => node.textContent.trim());
    const sticksOut = (a, frame) => box(a).left < box(frame).left - 1 || box(a).right > box(frame).right + 1;
    const labels = all("svg text").filter((text) => box(text).width > 0);
    const touch = (a, b) => a.left < b.right && b.left < a.right && Math.abs(a.top - b.top) < a.height / 2;
    const pixels = (text) => parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a;
    const faults = {
        "wider than the screen": document.documentElement.scrollWidth > innerWidth ? ["the page"] : [],
        "hidden in a table": texts(all("td:not(:empty), td code").filter((a) => sticksOut(a, a.closest(".table")))),
        "cut by its plot": texts(labels.filter((text) => sticksOut(text, text.ownerSVGElement))),
        "on other text": texts(labels.filter((a) => labels.some((b) => a !== b && touch(box(a), box(b))))),
        "too small": texts(labels.filter((text) => pixels(text) < Math.min(12, (12 * (innerWidth - 16)) / 374))),
        "a link to no heading": texts(all("a[href^='#']").filter((a) => !document.getElementById(a.hash.slice(1)))),
    };
    return Object.entries(faults).filter(([, found]) => found.length);
}"""


@pytest.mark.parametrize("width", [360, 390, 1280])
def test_every_page_shows_all_its_text_at_a_size_that_can_be_read(phone, made, checkout, width):
    committed = sorted((checkout / "reports").glob("*.html"))
    assert len(committed) > 1
    phone.set_viewport_size({"width": width, "height": 740})
    faults = {}
    for path in [*committed, made / "dozen/report.html"]:
        phone.goto(path.as_uri())
        phone.evaluate("document.querySelectorAll('details').forEach((fold) => { fold.open = true; })")
        if found := phone.evaluate(CHECKS):
            faults[path.name] = found
    assert faults == {}
    assert phone.locator("svg").count() == 5


def test_every_file_that_a_committed_page_links_to_is_there(checkout):
    pages = (checkout / "reports").glob("*.md")
    links = [link for page in pages for link in re.findall(r"\]\(<([^>]+)>\)", page.read_text())]
    assert [link for link in links if not (checkout / "reports" / link).is_file()] == []
    assert "countdown/perfect.csv" in links


def test_a_table_s_command_is_folded_away_and_gives_its_rows(phone, made, reachmap):
    phone.goto((made / "dozen/report.html").as_uri())
    assert phone.locator("details").count() == 3
    for table, fold in zip(phone.locator("tbody").all(), phone.locator("details").all(), strict=True):
        assert not fold.locator("pre").is_visible()
        fold.locator("summary").click()
        _, *arguments = shlex.split(fold.locator("pre").inner_text())
        printed = run(reachmap, *arguments, "--format", "csv", cwd=made / "dozen").stdout
        assert table.locator("td").all_text_contents() == ",".join(printed.splitlines()[1:]).split(",")
    assert len((made / "dozen/report/hands.csv").read_text().splitlines()) == 1 + 495
    assert len((made / "dozen/report/targets.csv").read_text().splitlines()) == 1 + 200


def test_a_long_page_lists_its_sections(phone, checkout):
    phone.goto((checkout / "reports/countdown.html").as_uri())
    assert phone.locator("#contents + ul a").all_text_contents() == phone.locator("h2").all_text_contents()[2:]
    phone.get_by_role("link", name="Sources").click()
    assert abs(phone.locator("#sources").bounding_box()["y"]) < 1


def test_every_cell_of_a_heat_map_stands_out_from_a_dark_page(phone, made):
    phone.emulate_media(color_scheme="dark")
    phone.goto((made / "dozen/report.html").as_uri())
    cells = phone.locator("svg", has_text="mean targets reached").locator("rect")
    darkest = min(map(luminance, cells.evaluate_all("cells => cells.map((cell) => getComputedStyle(cell).fill)")))
    paper = luminance(phone.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (darkest + 0.05) / (paper + 0.05) >= 3


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_and_plots_stand_out_from_the_background(phone, made, scheme):
    phone.emulate_media(color_scheme=scheme)
    phone.goto((made / "dozen/report.html").as_uri())

    def shade(selector, style):
        return luminance(phone.locator(selector).first.evaluate(f"node => getComputedStyle(node).{style}"))

    paper = shade("body", "backgroundColor")
    assert (paper < 0.1) == (scheme == "dark")
    for ink in shade("td", "color"), shade("th", "color"), shade("svg text", "fill"):
        assert (max(paper, ink) + 0.05) / (min(paper, ink) + 0.05) >= 4.5


def test_a_table_sorts_by_value_by_mouse_and_by_keyboard(phone, made):
    phone.goto((made / "reports/my game.html").as_uri())
    cells = phone.locator("table").first.locator("td:first-child")
    phone.get_by_role("button", name="number").click()
    assert cells.all_text_contents() == ["-20", "-3", "9", "100,000", ""]
    phone.keyboard.press("Enter")
    assert cells.all_text_contents() == ["100,000", "9", "-3", "-20", ""]


def test_a_study_s_text_stays_text(phone, made):
    phone.goto((made / "reports/index.html").as_uri())
    phone.get_by_role("link", name=HOSTILE).click()
    assert phone.title().startswith(HOSTILE)
    assert phone.locator("h1, h1 + p").all_text_contents() == [HOSTILE] * 2
    assert phone.locator("li:not(#contents + ul li)").all_text_contents() == [
        f"{HOSTILE}: {HOSTILE}",
        f"{HOSTILE}: {HOSTILE} {LINK}",
    ]
    assert unquote(phone.locator("#sources + ul a").get_attribute("href")) == LINK
    assert phone.locator("table").last.locator("td").all_text_contents() == [HOSTILE] * 4 + ["yes"]
    assert phone.locator("svg text", has_text=HOSTILE).count() > 0
    phone.get_by_role("link", name="trap").click()
    assert phone.evaluate("[window.ran, document.scripts.length, document.images.length]") == [None, 1, 0]
