"""Sentences: real ones from Python's manual, and others from patterns that fix their labels."""

from __future__ import annotations

import json
import re
from pathlib import Path
from pydoc_data.topics import topics

from bench.tasks.making import Random, cached, write_table

THINGS = ["film", "plot", "acting", "ending", "music", "script", "cast", "story", "dialogue", "sequel", "pace", "humour"]
OPINIONS = {
    "POSITIVE": "fine,warm,clever,moving,decent,odd but fun,not bad,fresh,quiet,never dull",
    "NEGATIVE": "dull,thin,slow,messy,so-so,long,not great,familiar,loud,hardly new",
}
REVIEWS = ("The {} is {}.", "I found the {} {}.", "Its {} felt {}.", "A {1} {0}, I suppose.")
NAMES = {
    "PER": "Maria Lopez,John Carter,Chen Wei,Amina Yusuf,Peter Novak,Laura Smith,Ivan Petrov",
    "ORG": "Siemens,Toyota,the Red Cross,Reuters,Oxford University,Nokia,Deutsche Bank",
    "LOC": "Berlin,New York,Kenya,Lisbon,South Korea,Canada,Cairo",
    "MISC": "German,Italian,Japanese,Brazilian,French",
}
NEWS: tuple[str, ...] = (
    "PER joined ORG in LOC",
    "ORG sent PER to LOC",
    "PER met MISC staff of ORG",
)
NEWS += ("A MISC team left LOC with PER", "In LOC , ORG hired PER")


def manual() -> dict[str, str]:
    """Each plain sentence, with the first topic that has it."""
    found: dict[str, str] = {}
    for topic, text in sorted(topics.items(), key=lambda item: len(item[1])):
        for sentence in re.findall(r"(?<=\. )[A-Z][a-z ,]{30,110}\.", " ".join(text.split())):
            found.setdefault(sentence, topic)
    return found


@cached("data")
def reviews(folder: Path, random: Random) -> None:
    rows = [
        (pattern.format(thing, opinion), label)
        for label, opinions in OPINIONS.items()
        for opinion in opinions.split(",")
        for thing in THINGS
        for pattern in REVIEWS
    ]
    write_table(folder / "reviews.csv", ("text", "label"), random.permutation(rows)[:500].tolist())


@cached("data")
def sentences(folder: Path, random: Random) -> None:
    numbers = {topic: number for number, topic in enumerate(sorted(set(manual().values())))}
    rows = [(sentence, numbers[topic]) for sentence, topic in manual().items()][:400]
    write_table(folder / "sentences.csv", ("text", "label"), rows)
    (folder / "sentences.txt").write_text("".join(f"{text}\n" for text, _ in rows))


@cached("data")
def news(folder: Path, random: Random) -> None:
    """news.txt, and each of its words with a tag in words.json."""
    lines = []
    for pattern in random.choice(NEWS, 100):
        words = []
        for slot in pattern.split():
            if slot not in NAMES:
                words.append((slot, "O"))
                continue
            name = random.choice(NAMES[slot].split(",")).removeprefix("the ").split()
            words += [(word, f"{'I' if i else 'B'}-{slot}") for i, word in enumerate(name)]
        lines.append(words)
    (folder / "words.json").write_text(json.dumps(lines))
    (folder / "news.txt").write_text("".join(" ".join(w for w, _ in line) + "\n" for line in lines))
