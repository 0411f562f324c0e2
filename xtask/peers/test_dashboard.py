"""The dashboard in Chromium."""

import json

import pytest
from playwright.sync_api import expect

HOSTILE = "</template></script><script>window.owned = 1</script><img src=x>\x1b[31m\u202e"


def dashboard_of(schemarouter, tmp_path, spec):
    file, output = tmp_path / "tool.json", tmp_path / "new" / "dashboard.html"
    file.write_text(json.dumps(spec))
    schemarouter("add", "tools", file)
    schemarouter("trust", spec["name"])
    schemarouter("dashboard", "--output", output)
    return output


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [1280, 360])
def test_the_demo_fits_the_screen_and_loads_nothing(
    schemarouter, page, screenshots, tmp_path, scheme, width
):
    schemarouter("demo", "--output", tmp_path)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.set_viewport_size({"width": width, "height": 860})
    page.emulate_media(color_scheme=scheme)
    page.goto((tmp_path / "dashboard.html").as_uri())
    page.screenshot(path=screenshots / f"dashboard-{scheme}-{width}.png", full_page=True)
    assert requested == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(page.locator("#runs tbody tr")).to_have_count(4)
    expect(page.locator("#errors tbody")).to_contain_text("policy_denied")
    expect(page.locator("figure.saved ol li")).to_have_count(2)
    red = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")[4:7]
    assert (int(red.strip(",")) > 128) == (scheme == "light")


def test_it_holds_no_payload(schemarouter, tmp_path):
    dashboard_of(schemarouter, tmp_path, {"name": "lab", "endpoints": [{"name": "get"}]})
    schemarouter("run", "get private-words", "--include-payloads", status=4)
    assert schemarouter("dashboard", "--output", tmp_path / "page.html")["run_count"] == 1
    assert "private-words" not in (tmp_path / "page.html").read_text()


def test_markup_and_escapes_stay_text(schemarouter, page, tmp_path):
    name = HOSTILE.replace("\x1b", "")
    endpoint = {"summary": HOSTILE, "method": HOSTILE, "path": HOSTILE, "unsupported": HOSTILE}
    spec = {
        "name": "lab",
        "description": HOSTILE,
        "provenance": {"provider": HOSTILE},
        "endpoints": [{"name": f'{place:02}"{name}', **endpoint} for place in range(30)],
    }
    output = dashboard_of(schemarouter, tmp_path, spec)
    assert not set(output.read_text()) & {"\x1b", "\u202e"}
    page.goto(output.as_uri())
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#capabilities tbody tr")).to_have_count(5)
    expect(page.locator("#capabilities tbody")).to_contain_text("<script>window.owned = 1</script>")
    assert page.evaluate("[window.owned, document.images.length]") == [None, 0]


def test_20000_endpoints_are_filtered_and_paged_by_keyboard(schemarouter, page, tmp_path):
    effects = ["read_only", "mutating", "destructive", "unclassified"]
    endpoints = [
        {"name": f"e{place:05}", "path": f"/things/{place % 100}/", "effect": effects[place % 4]}
        for place in range(20_000)
    ]
    page.goto(dashboard_of(schemarouter, tmp_path, {"name": "t", "endpoints": endpoints}).as_uri())
    status, rows = page.locator("output"), page.locator("#capabilities tbody tr")
    expect(status).to_have_text("1\u201325 of 20,000")
    page.keyboard.type("/THINGS/42/ t.e1")
    expect(status).to_have_text("1\u201325 of 100")
    for key in ["Tab", "Tab", "Tab", "Enter", "Enter", "Enter", "Enter"]:
        page.keyboard.press(key)
    expect(status).to_have_text("76\u2013100 of 100")
    expect(rows.last).to_contain_text("t.e19942")
    page.get_by_label("Effect").select_option("read-only")
    expect(status).to_have_text("Nothing matches.")
    expect(rows).to_have_count(0)
