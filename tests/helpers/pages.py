"""Opens our pages in headless Chromium, and reads them."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if program is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser):
    """Opens a page. The test fails if the page logs anything, or asks for anything but itself."""
    complaints = []
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})

    def open_page(path):
        page = context.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-drawn]")
        return page

    yield open_page
    context.close()
    assert complaints == []


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def column(page, table, name):
    return texts(page, f"#{table} td:nth-child({texts(page, f'#{table} th').index(name) + 1})")


def point_at(page, section, test):
    """Moves the mouse to the middle of a cell, which `test` picks in JavaScript."""
    x, y = page.evaluate(f"""() => {{
        const map = maps.{section};
        const [x, y] = middleOf(map.layout.cells.find((cell) => {test}));
        scrollBy(0, map.canvas.getBoundingClientRect().top + y - 500);
        const box = map.canvas.getBoundingClientRect();
        return [box.left + x, box.top + y];
    }}""")
    page.mouse.move(x, y)
    return page.inner_text("#tooltip")
