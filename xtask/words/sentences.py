"""The sentences that the word table learns from: dictionary entries and API prose."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
SENTENCES_A_PROVIDER = 400
DICTIONARY_SENTENCES = 90_000
LONGEST_SENTENCE = 22

# The ranker is scored on these providers, so the table never sees their text.
SCORED_PROVIDERS = re.compile(
    "github|twilio|docker|box\\.com|slack|stripe|spotify|hetzner|gitea|asana|digitalocean|zoom"
    "|xero|youneedabudget|jellyfin|atlassian|sendgrid|squareup|netlify|shipengine|gmail|calendar"
)


def dictionary(wordnet: Path) -> list[str]:
    """WordNet definitions, each led by its words, and usage examples."""
    found: list[str] = []
    for part in PARTS_OF_SPEECH:
        for line in (wordnet / f"data.{part}").read_text().splitlines():
            head, bar, gloss = line.partition(" | ")
            if not bar:
                continue
            columns = head.split()
            count = min(int(columns[3], 16), 2)
            words = [re.sub(r"\(.*", "", columns[4 + 2 * n]) for n in range(count)]
            definition = gloss.split(";")[0].strip()
            found.append(f"{', '.join(words).replace('_', ' ')}: {definition}")
            found += re.findall(r'"([^"]+)"', gloss)
    found = sorted({text for text in found if 2 <= len(text.split()) <= LONGEST_SENTENCE})
    return random.Random(1).sample(found, DICTIONARY_SENTENCES)


def prose(node: object) -> Iterator[str]:
    """The first sentence of each summary and description below a node."""
    if isinstance(node, list):
        for item in node:
            yield from prose(item)
    elif isinstance(node, dict):
        for key, value in node.items():
            if key in ("summary", "description") and isinstance(value, str):
                text = re.sub(r"<[^>]*>|\(https?:[^)]*\)|[`*\[\]#]", " ", value[:600])
                words = re.split(r"\.\s|\n", text.strip())[0].split()
                if 2 <= len(words) <= LONGEST_SENTENCE and text.isascii():
                    yield " ".join(words)
            else:
                yield from prose(value)


def api_prose(directory: Path) -> list[str]:
    """A sample from each provider, so that the largest do not drown the others."""
    by_provider: dict[str, set[str]] = {}
    for file in sorted(directory.rglob("*.json")):
        name = file.relative_to(directory)
        if not SCORED_PROVIDERS.search(str(name)):
            by_provider.setdefault(name.parts[0], set()).update(
                prose(json.loads(file.read_bytes()))
            )
    chooser = random.Random(2)
    found: set[str] = set()
    for texts in by_provider.values():
        share = max(SENTENCES_A_PROVIDER, len(texts) // 25)
        found.update(chooser.sample(sorted(texts), min(len(texts), share)))
    return sorted(found)


def kinds(wordnet: Path) -> dict[str, str]:
    """For each single word: n, v, a or r for its parts of speech, and p if it can be a name."""
    found: dict[str, str] = {}
    for part, letter in zip(PARTS_OF_SPEECH, "nvar", strict=True):
        for line in (wordnet / f"data.{part}").read_text().splitlines():
            if " | " in line:
                columns = line.split()
                for word in columns[4 : 4 + 2 * int(columns[3], 16) : 2]:
                    key = re.sub(r"\(.*", "", word).lower()
                    found[key] = found.get(key, "") + ("p" if word[0].isupper() else letter)
        for line in (wordnet / f"{part}.exc").read_text().splitlines():
            form = line.split()[0]
            found[form] = found.get(form, "") + letter
    return found
