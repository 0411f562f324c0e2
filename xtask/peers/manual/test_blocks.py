"""Each page's fenced blocks, in order, as a reader would try them."""

import checks
import pytest
from conftest import uvicorn
from pages import PAGES, blocks
from scene import Scene
from test_optimade import server as optimade  # noqa: F401


@pytest.fixture(scope="module")
def public_hosts():
    with uvicorn("manual.public_hosts:app") as origin:
        yield origin


def follow(scene, markdown):
    python = [block for block in blocks(markdown) if block.kind == "python"]
    for block in blocks(markdown):
        try:
            if block not in python:
                checks.check(scene, block)
        except AssertionError as failure:
            raise AssertionError(f"the block at line {block.line}: {failure}") from failure
    if python:
        checks.snippets(scene, python)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(blocks(page.read_text()))], ids=lambda page: page.stem
)
def test_a_page_works_as_it_shows(page, tmp_path, request):
    origin = request.getfixturevalue("optimade" if page.stem == "optimade" else "public_hosts")
    scene = Scene(tmp_path, origin)
    scene.prepare(page.stem)
    follow(scene, page.read_text())


@pytest.mark.parametrize(
    ("markdown", "complaint"),
    [
        ("```\nanything\n```", "nothing checks"),
        ("- a list\n  ~~~yaml\n  a: 1\n  ~~~", "nothing checks"),
        ("<!-- not run: -->\n```text\nno reason\n```", "nothing checks"),
        ("```sh\nschemarouter serch\nschemarouter --version\n```", "serch"),
        ("<!-- not run (cargo): slow -->\n```sh\ncargo build\npip list\n```", "pip: command not"),
        ("```console\n$ schemarouter --version\nsomething else\n```", "schemarouter 0"),
        ('```text shapes\nerror {"error": {"reason"}}\n```', 'no "reason"'),
        ("```toml\n[policy]\ndenny = []\n```", "denny"),
        ("```rust examples/weather.rs\nlet router = Router::old();\n```", "not an excerpt"),
        ("```python\nprint(1 + 1)  # 3\n```", "did not print 3"),
    ],
)
def test_a_wrong_or_unchecked_block_fails(markdown, complaint, tmp_path, public_hosts):
    with pytest.raises(AssertionError, match=complaint):
        follow(Scene(tmp_path, public_hosts), markdown)
