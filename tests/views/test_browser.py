"""The page as headless Chromium shows it."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from views import factory

from tallymark.display.text import printable
from tallymark.views import html

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
PHONE, DESKTOP, A4 = 375, 1280, 688
PAGES = [
    (factory.credit, "en"),
    (factory.credit, "zh"),
    (factory.chinese, "zh"),
    (factory.hostile, "en"),
    (factory.stores, "en"),
    (factory.crowded, "en"),
]

CUT_OFF = """() => {
    const outside = (inner, outer) => inner.left < outer.left - 2 || inner.right > outer.right + 2
        || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2;
    const texts = [...document.querySelectorAll("svg text")]
        .filter(text => outside(text.getBoundingClientRect(), text.closest("svg").getBoundingClientRect()));
    const boxes = [document.documentElement, ...document.querySelectorAll("div.tm-scroll")]
        .filter(box => box.scrollWidth > box.clientWidth + 1);
    return [...texts, ...boxes].map(element => element.textContent.slice(0, 80));
}"""
STYLES = """() => [...document.querySelectorAll("#host, #host *")].map(element => {
    const style = getComputedStyle(element);
    return [...style].map(name => name.match(/origin|height|size$/) ? "" : style.getPropertyValue(name)).join();
})"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture
def show(browser, tmp_path):
    """Open markup, and at the end require that it asked for nothing else and raised no complaint."""
    page, path, complaints = browser.new_page(offline=True), tmp_path / "report.html", []
    page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
    for event in ("console", "pageerror"):
        page.on(event, lambda message: complaints.append(str(message)))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))

    def open_markup(markup):
        path.write_text(markup, "utf-8")
        page.goto(path.as_uri())
        return page

    yield open_markup
    page.close()
    assert complaints == []


@pytest.mark.parametrize(("case", "lang"), PAGES)
def test_nothing_is_cut_off_on_a_phone_a_desktop_or_paper(show, case, lang):
    page = show(html.render(case(), lang))
    assert page.locator("svg").count() >= 2
    for width, media in ((PHONE, "screen"), (DESKTOP, "screen"), (A4, "print")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.evaluate(CUT_OFF) == [], width


def test_hostile_labels_are_inert_even_without_the_pages_security_policy(show):
    card = show('<meta charset="utf-8">' + html.notebook(factory.hostile()))
    assert card.locator("script, img, a, [onerror]").count() == 0
    assert card.locator(".tm-finding").all_text_contents() == [printable(label) for label in factory.HOSTILE]
    page = show(html.render(factory.hostile()).replace("Content-Security-Policy", "none"))
    assert page.locator("script, img, a:not(nav a), [onerror]").count() == 0
    assert page.locator(".tm-findings li").all_text_contents() == [printable(label) for label in factory.HOSTILE]
    assert {"$x$", "</text></svg>"} <= set(page.locator("svg text").all_text_contents())


def test_the_notebook_view_styles_nothing_around_it(show):
    host = """<!DOCTYPE html><meta charset="utf-8"><div id="host"><h1>a</h1><h2>b</h2><p><em>c</em></p><pre>d</pre>
        <table><tr><td>e</td></tr></table><svg><path d="M0 0"/></svg></div>"""
    alone = show(host).evaluate(STYLES)
    assert show(host + html.notebook(factory.regression())).evaluate(STYLES) == alone
