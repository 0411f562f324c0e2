"""Learns one short vector a word stem, so that a sentence's sum points where a large model's does.

Writes one line a stem: its commonest spelling, its count, its kinds and its vector.
`cargo xtask words` runs this and packs the lines into the planner's table.
"""

import argparse
import hashlib
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import sentences
import Stemmer
import torch
from sentence_transformers import SentenceTransformer
from torch.nn import functional

TEACHER = "sentence-transformers/all-mpnet-base-v2"
STEMS = 27_000
DIMENSIONS = 128
EPOCHS = 6
BATCH = 1024
ANCHOR_WEIGHT = 1.0
# A word of the teacher's own vocabulary is common in everyday English, whatever our sentences say.
EVERYDAY_BONUS = 5

stem = Stemmer.Stemmer("english").stemWord


def words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+", text)]


def teach(teacher: SentenceTransformer, texts: list[str], cache: Path) -> torch.Tensor:
    """The teacher's vectors, kept between runs because they are the slow part."""
    file = cache / f"{hashlib.sha256(chr(10).join(texts).encode()).hexdigest()[:16]}.npy"
    if not file.exists():
        vectors = teacher.encode(texts, batch_size=128, normalize_embeddings=True)
        np.save(file, np.asarray(vectors, dtype=np.float16))
    return torch.from_numpy(np.load(file)).float()


def vocabulary(texts: list[str], everyday: list[str]) -> dict[str, Counter[str]]:
    """The commonest stems, each with the counts of its spellings."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for word in words(text):
            spellings[stem(word)][word] += 1
    for word in everyday:
        spellings[stem(word)][word] += EVERYDAY_BONUS
    ranked = sorted(spellings, key=lambda key: (-spellings[key].total(), len(key), key))
    return {key: spellings[key] for key in ranked[:STEMS] if len(key) > 1}


def train(start: torch.Tensor, bags: list[list[int]], targets: torch.Tensor) -> torch.Tensor:
    """Moves the vectors towards their sentences while each stays near its own word's."""
    lengths = start.norm(dim=1, keepdim=True).log().requires_grad_()
    anchors = functional.normalize(start)
    directions = anchors.clone().requires_grad_()
    groups = [{"params": [directions], "lr": 0.003}, {"params": [lengths], "lr": 0.01}]
    optimizer = torch.optim.Adam(groups)
    for epoch in range(EPOCHS):
        for batch in torch.randperm(len(bags)).split(BATCH):
            chosen = [bags[place] for place in batch.tolist()]
            used, ids = torch.tensor([i for bag in chosen for i in bag]).unique(return_inverse=True)
            offsets = torch.tensor([0] + [len(bag) for bag in chosen[:-1]]).cumsum(0)
            units = functional.normalize(directions[used])
            sums = functional.embedding_bag(ids, units * lengths[used].exp(), offsets, mode="sum")
            miss = (1 - functional.cosine_similarity(sums, targets[batch])).sum()
            drift = (1 - (units * anchors[used]).sum(dim=1)).sum() / len(used) * len(batch)
            optimizer.zero_grad()
            torch.autograd.backward(miss + ANCHOR_WEIGHT * drift)
            optimizer.step()
        print(f"epoch {epoch + 1}: mean cosine {1 - miss.item() / len(batch):.3f}", flush=True)
    return (functional.normalize(directions) * lengths.exp()).detach()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("wordnet", "descriptions", "cache", "output"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    torch.manual_seed(0)
    teacher = SentenceTransformer(TEACHER, model_kwargs={"dtype": torch.bfloat16})
    texts = sentences.dictionary(args.wordnet) + sentences.api_prose(args.descriptions)
    everyday = sorted(w for w in teacher.tokenizer.get_vocab() if re.fullmatch("[a-z]{2,}", w))
    stems = vocabulary(texts, everyday)
    places = {key: place for place, key in enumerate(stems)}
    spelled = [counts.most_common(1)[0][0] for counts in stems.values()]

    of_texts, of_words = teach(teacher, texts, args.cache), teach(teacher, spelled, args.cache)
    of_texts, of_words = of_texts - of_texts.mean(dim=0), of_words - of_words.mean(dim=0)
    both = torch.cat([of_texts[::4], of_words])
    axes = torch.linalg.eigh(both.T @ both).eigenvectors[:, -DIMENSIONS:]
    counts = torch.tensor([float(counts.total()) for counts in stems.values()])
    rarity = 1e-3 / (1e-3 + counts / counts.sum())
    start = functional.normalize(of_words @ axes) * rarity[:, None]
    bags = [[places[key] for key in map(stem, words(text)) if key in places] for text in texts]
    kept = [place for place, bag in enumerate(bags) if bag]
    vectors = train(start, [bags[place] for place in kept], (of_texts @ axes)[kept])

    kinds = sentences.kinds(args.wordnet)
    with args.output.open("w") as output:
        for word, seen, vector in zip(spelled, stems.values(), vectors.tolist(), strict=True):
            letters = "".join(sorted({kind for form in seen for kind in kinds.get(form, "")}))
            numbers = " ".join(f"{number:.5f}" for number in vector)
            output.write(f"{word}\t{seen.total()}\t{letters}\t{numbers}\n")


if __name__ == "__main__":
    main()
