"""Each preset of the console, driven in Chromium."""

import http.client
import json
from urllib.parse import urlsplit

import pytest
from evidence_clients import console, river, service
from playwright.sync_api import expect


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture
def url(schemarouter, folder):
    with console(schemarouter, folder) as address:
        yield address


@pytest.fixture
def desk(page, url):
    page.goto(url)
    press(page, "Load synthetic fixtures")
    expect(page.locator("#viewer .badge")).to_have_text("synthetic")
    return page


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def post(url, action, headers=None, **params):
    address = urlsplit(url)
    usual = {"Authorization": "Bearer " + address.fragment.removeprefix("token=")}
    connection = http.client.HTTPConnection(address.netloc)
    sent = {name: value for name, value in {**usual, **(headers or {})}.items() if value}
    connection.request(
        "POST", "/api/inspection", json.dumps({"action": action, "params": params}), sent
    )
    return connection.getresponse()


def cited(page, url, name):
    expect(page.locator("#chips")).to_contain_text(name)
    return json.load(post(url, "inspect_selection", reference_id=name))["result"]["value"]


def capture(page, path, kind, verb="Capture"):
    page.get_by_label("Path").fill(str(path))
    page.get_by_label("Read as").select_option(kind)
    press(page, verb)


def drag(page, selector, start, end):
    box = page.locator(selector).bounding_box()
    for (across, down), action in [(start, page.mouse.down), (end, page.mouse.up)]:
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=4)
        action()


def shoot(page, screenshots, name):
    for scheme in ["dark", "light"]:
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=screenshots / f"console-{name}-{scheme}.png")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer guess"}, 401),
        ({"Origin": "http://example.com"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "example.com"}, 403),
    ],
)
def test_strangers_are_refused(url, headers, status):
    assert post(url, "selections", headers).status == status


def test_text_is_selected_in_source_coordinates(desk, url, tmp_path, screenshots):
    desk.get_by_label("Find").fill("door switch open")
    desk.keyboard.press("Enter")
    expect(desk.get_by_label("Span start")).not_to_be_empty()
    press(desk, "Reference selection")
    assert cited(desk, url, "refA")["evidence"] == "door switch open"
    shoot(desk, screenshots, "text")

    path = tmp_path / "<b>notes.txt"
    path.write_bytes("🔥\r\n🔥 a\r\ne\u0301 <img src=x>\r\nend".encode())
    capture(desk, path, "text")
    box = desk.get_by_label("Text", exact=True)
    expect(box).to_have_value("🔥\n🔥 a\ne\u0301 <img src=x>\nend")
    box.focus()
    for key in ["Control+Home", "ArrowDown", "x", "Shift+ArrowDown", "Shift+End", "Enter"]:
        desk.keyboard.press(key)
    citation = cited(desk, url, "refB")
    assert citation["evidence"] == "🔥 a\r\ne\u0301 <img src=x>"
    assert citation["reference"]["payload"]["start"] == 3

    path.write_text("rewritten")
    capture(desk, path, "text", "Replace open")
    expect(desk.locator("#chips .stale")).to_contain_text("<b>notes.txt")
    press(desk, "Save request")
    expect(desk.get_by_role("status")).to_contain_text("`refB` is stale")
    desk.locator("#chips .stale").click()
    expect(desk.get_by_role("dialog")).to_contain_text("<img src=x>")
    shoot(desk, screenshots, "stale")
    desk.keyboard.press("Escape")
    desk.get_by_label("Context", exact=True).fill("Why did [refA] happen?")
    press(desk, "Save request")
    expect(desk.locator("#contexts")).to_contain_text("Why did refA happen?")


def test_tables_and_signals(desk, url, screenshots):
    press(desk, "Tables and signals")
    desk.locator('[data-row="1"][data-column="0"]').click()
    desk.keyboard.press("Shift+ArrowDown")
    desk.keyboard.press("Shift+ArrowRight")
    desk.keyboard.press("Enter")
    assert cited(desk, url, "refA")["evidence"]["rows"] == [["1", "34.8"], ["2", "45.9"]]
    press(desk, "Plot columns")
    expect(desk.get_by_role("img", name="temperature (°C) over time (min)")).to_be_visible()
    drag(desk, ".plot", (0.47, 0.5), (0.57, 0.5))
    press(desk, "Reference row interval")
    points = cited(desk, url, "refB")["evidence"]["points"]
    assert min(points, key=lambda point: point[1])[0] == 116
    shoot(desk, screenshots, "table")
    desk.locator("#chips .item").last.click()
    expect(desk.get_by_role("dialog")).to_contain_text("45.9")
    press(desk, "Show in snapshot")
    expect(desk.locator("td.picked")).to_have_text(["1", "34.8", "2", "45.9"])
    press(desk, "Summary")
    expect(desk.locator(".grid tbody tr").first).to_contain_text("119.5")
    desk.get_by_label("y column").select_option("phase")
    press(desk, "Plot columns")
    expect(desk.locator(".plot")).to_contain_text("line 3 (row 0), column `phase`")


def test_geometry_study(desk, url, screenshots):
    press(desk, "Geometry study")
    faces = []
    for name in ["refA", "refB"]:
        expect(desk.locator(".legend")).to_have_text("ring")
        drag(desk, "canvas", (0.68, 0.52), (0.68, 0.52))
        press(desk, "Reference face")
        faces.append(cited(desk, url, name)["evidence"]["face"])
        drag(desk, "canvas", (0.1, 0.5), (0.2, 0.53))
    assert faces[0] != faces[1]
    shoot(desk, screenshots, "mesh")
    press(desk, "synthetic perovskite")
    expect(desk.locator(".legend")).to_contain_text("Ti")
    for key in "]]":
        desk.locator("canvas").press(key)
    desk.keyboard.press("Enter")
    assert cited(desk, url, "refC")["evidence"]["species"] == "Ti"
    shoot(desk, screenshots, "structure")
    press(desk, "synthetic ripples.png")
    desk.get_by_label("Image. Arrow keys").click()
    press(desk, "Reference pixel")
    citation = cited(desk, url, "refD")
    assert citation["reference"]["payload"]["point"] in [[x, y] for x in (59, 60) for y in (39, 40)]
    shoot(desk, screenshots, "image")


def test_the_request_is_edited_run_and_survives(schemarouter, page, folder, tmp_path, screenshots):
    source, query = page.locator("#source"), page.get_by_label("Query")
    with river(schemarouter, tmp_path), console(schemarouter, folder) as url:
        page.goto(url)
        expect(source).to_have_value("{}")
        shoot(page, screenshots, "empty")
        query.fill("get the salt crystal")
        expect(page.locator("#plan")).to_contain_text("river.getSalt")
        press(page, "Run and keep")
        press(page, "Snapshot as structure")
        expect(page.locator(".legend")).to_have_text("Cl")
        page.locator("canvas").click()
        press(page, "Reference site")
        assert cited(page, url, "refA")["evidence"]["position"] == [2, 2, 2]
        source.fill('{"query": "list the flow readings", "fields": ["minute", "flow"]}')
        expect(query).to_have_value("list the flow readings")
        press(page, "Run and keep")
        expect(page.locator("#results li")).to_have_count(2)
        press(page, "Snapshot as json")
        page.get_by_label("Pointer", exact=True).last.fill("/2/flow")
        page.keyboard.press("Enter")
        expect(page.locator("#viewer pre")).to_have_text("1.0")
        press(page, "Snapshot as table")
        press(page, "Plot columns")
        expect(page.get_by_role("img", name="flow (m3/s)")).to_be_visible()
        shoot(page, screenshots, "result")
        source.fill('{"query": ')
        expect(page.locator("#revision")).to_have_text("revision 3 · draft")
        expect(page.get_by_role("button", name="Run and keep")).to_be_disabled()
        press(page, "Geometry study")
        expect(page.locator("canvas")).to_be_visible()
        press(page, "Tables and signals")
        expect(page.locator(".grid")).to_be_visible()
    with console(schemarouter, folder) as url:
        page.goto(url)
        expect(page.locator("#presets [aria-pressed=true]")).to_have_text("Tables and signals")
        expect(page.locator(".grid")).to_contain_text("6.25")
        expect(page.locator("#revision")).to_have_text("revision 3 · draft")
        press(page, "Undo")
        source.press("Control+z")
        expect(query).to_have_value("get the salt crystal")
    with service(schemarouter, folder) as agent:
        assert "flow" in agent("redo", expected_revision=5)["source"]


def test_reading_options_hold_for_one_file(page, url, tmp_path):
    (tmp_path / "frame.csv").write_text("Run 7\n,flow\n0,2.5\n")
    (tmp_path / "plain.csv").write_text("depth,site\nshallow,weir\ndeep,dam\n")
    page.goto(url)
    page.get_by_text("Reading options").click()
    page.get_by_label("header_row").fill("2")
    page.get_by_label("unnamed_columns").check()
    capture(page, tmp_path / "frame.csv", "table")
    expect(page.locator("#viewer thead th")).to_have_text(["#", "column 0", "flow"])
    capture(page, tmp_path / "plain.csv", "table")
    expect(page.locator("#viewer thead th")).to_have_text(["#", "depth", "site"])
    page.get_by_label("header_row").fill("2")
    capture(page, tmp_path / "absent.csv", "table")
    expect(page.locator("#notice")).to_contain_text("absent.csv")
    page.get_by_label("Path").fill(str(tmp_path / "plain.csv"))
    expect(page.get_by_label("header_row")).to_have_value("")


def test_nothing_runs_in_the_place_of_an_unsaved_request(schemarouter, page, folder, tmp_path):
    with river(schemarouter, tmp_path) as requests, console(schemarouter, folder) as url:
        page.goto(url)
        page.get_by_label("Query").fill("list the flow readings")
        expect(page.locator("#plan")).to_contain_text("river.listReadings")
        page.get_by_label("Arguments").fill('{note: "x"}')
        press(page, "Run and keep")
        expect(page.locator("#notice")).to_contain_text("is not JSON")
        page.get_by_label("Arguments").fill("")
        page.locator("#source").fill('{"query": "get the salt crystal"}' + " " * 33000)
        expect(page.locator("#plan")).to_contain_text("river.getSalt")
        press(page, "Run and keep")
        expect(page.locator("#notice")).to_contain_text("32768")
        page.locator("#source").fill('{"query": "get the salt crystal"}')
        press(page, "Run and keep")
        expect(page.locator("#results li")).to_have_count(1)
        assert requests == ["/salt"]


def test_keys_cross_the_pages_of_a_table(desk):
    press(desk, "Tables and signals")
    desk.locator('[data-row="99"][data-column="1"]').focus()
    desk.keyboard.press("Shift+ArrowDown")
    expect(desk.locator('[data-row="100"][data-column="1"]')).to_be_focused()
    expect(desk.get_by_label("Row start")).to_have_value("99")
    expect(desk.get_by_label("Row end")).to_have_value("101")


def test_a_double_click_saves_one_context(desk, url):
    desk.get_by_label("Context", exact=True).fill("Why?")
    desk.evaluate("() => [0, 1].map(() => document.forms.compose.requestSubmit())")
    expect(desk.locator("#notice")).to_contain_text("Saved as")
    assert len(json.load(post(url, "contexts"))["result"]["value"]) == 1


def test_an_old_snapshot_stays_open(page, url, tmp_path):
    ids = []
    for number in range(102):
        (tmp_path / "note.txt").write_text(f"note {number}")
        reply = post(url, "capture_inspection", filename=str(tmp_path / "note.txt"), kind="text")
        ids.append(json.load(reply)["result"]["id"])
    post(url, "inspection_workspace", resource_id=ids[0]).read()
    page.goto(url)
    expect(page.get_by_label("Text", exact=True)).to_have_value("note 0")
