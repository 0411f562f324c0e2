"""The manual's Markdown, taken apart into fenced blocks and the prose around them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

FENCED = re.compile(
    r"^(?: *<!-- not run(?: \((?P<program>\S+)\))?: (?P<reason>\S.*?) -->\n)?"
    r"(?P<fence> *(?:```+|~~~+))(?P<info>.*)\n(?P<text>(?:.*\n)*?)(?P=fence)$",
    re.MULTILINE,
)


@dataclass
class Block:
    line: int
    """The number of its first line in the page."""
    kind: str
    """What follows the opening fence, such as `json batch`."""
    text: str


def blocks(markdown):
    """The blocks to check, without whatever a comment above one exempts."""
    for found in FENCED.finditer(markdown):
        text, program = found["text"], found["program"]
        if program:
            text = re.sub(rf"(?m)^{re.escape(program)} .*", "", text)
        elif found["reason"]:
            continue
        yield Block(markdown.count("\n", 0, found.start("text")) + 1, found["info"].strip(), text)


def prose(markdown):
    return FENCED.sub("", markdown)
