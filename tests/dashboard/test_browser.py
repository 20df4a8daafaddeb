"""Headless Chromium on a real server, over a part of the demo's history."""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support import tools
from tests.dashboard.history import Site
from tests.service.helpers import EXAMPLES, server, wavemill
from wavemill.dashboard.backfill import catch_up
from wavemill.store.schema import open_database

FLAGS = """
    --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync
""".split()
SLOW = "radix_sort.comp.spv"
ODD = "<a href='/x'>y</a><b>=1"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """Its URL, and its store."""
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("WAVEMILL_")]:
            patch.delenv(name)
        patch.setenv("WAVEMILL_HOME", str(folder))
        patch.syspath_prepend(Path(__file__).parents[2] / "scripts")
        import demo

        database = open_database(str(folder / "wavemill.db"))
        shaders = [path for path in EXAMPLES if path.name in (SLOW, "gaussian_blur.comp.spv")]
        demo.build(demo.HISTORY[3:5], shaders, "--no-verify", "-j", "1")
        site = Site(database)
        site.run(ODD, {ODD: 1}, project=ODD, branch=ODD, host=ODD)
        assert not catch_up(database)
        with server(folder / "log", "-j", 1) as (_, url):
            yield url
        database.close()


@pytest.fixture(scope="module")
def browser_page(service):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=tools.find("chromium"), args=FLAGS)
        page = browser.new_page(base_url=service)
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        faults = []
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(f"{service}/") or faults.append(request.url))
        yield page, faults
        browser.close()


@pytest.fixture
def page(browser_page):
    page, faults = browser_page
    faults.clear()
    yield page
    assert faults == []


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_three_clicks_lead_from_the_chart_to_the_commit_the_pass_and_the_shader(page):
    page.goto("/project?name=demo")
    page.mouse.click(*centre(page.locator(".chart.stack[data-drawn] .scatterlayer .point")))
    expect(page.locator("h1")).to_contain_text("Commit 05-slow-adce makes adce slower")
    page.locator("#passes").get_by_role("link", name="adce").first.click()
    page.wait_for_url("**/comparisons/1?phase=adce")
    page.get_by_role("link", name=SLOW).first.click()
    expect(page.locator("h1")).to_have_text(f"{SLOW} ✓ OK")
    expect(page.locator("tr.flagged")).to_contain_text("adce")
    expect(page.locator(".chart.stack[data-drawn] .legend")).to_contain_text("adce")


def test_charts_work_by_keyboard_and_show_names_as_text_on_a_dark_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.goto("/")
    page.get_by_role("link", name=ODD).first.click()
    for kind, heading in (("stack", f"Run 3 of commit {ODD}"), ("scatter", ODD)):
        chart = page.locator(f".chart.{kind}[data-drawn]")
        chart.press("End")
        expect(page.locator(".readout").first).to_contain_text(ODD)
        expect(chart.locator(".hoverlayer")).to_contain_text(ODD)
        assert chart.locator("a").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        with page.expect_navigation():
            chart.press("Enter")
        expect(page.locator("h1")).to_contain_text(heading)


def test_a_gate_report_links_to_a_page_that_accepts_the_regression(page, service):
    comparison = json.loads(wavemill("compare", "--server", service, "--base", "run:1", "--head", "run:1", "--json")[0])
    assert comparison["url"] == f"{service}/comparisons/{comparison['id']}"
    page.goto("/comparisons/1")
    page.get_by_label("Reason").fill("known")
    page.get_by_label("Reason").press("Enter")
    expect(page.locator(".verdict .badge")).to_contain_text("Accepted")
