"""Sentences put together from parts, with labels that follow from the parts."""

from __future__ import annotations

import csv
import random
from collections.abc import Iterable
from pathlib import Path

THINGS = {
    "film": "film plot actor ending sequel script",
    "food": "soup dessert waiter bread menu coffee",
    "travel": "flight hotel beach train museum ferry",
    "music": "album singer concert chorus guitar drummer",
    "tools": "laptop printer battery keyboard camera phone",
}
OPINIONS = {
    "POSITIVE": "superb charming decent reliable fresh surprising cheap quiet memorable",
    "NEGATIVE": "dreadful dull slow noisy ordinary costly strange late forgettable",
}
REVIEWS = (
    "The {thing} was {opinion}.",
    "A rather {opinion} {thing}, I thought.",
    "The {other} was {contrast}, but the {thing} was {opinion}.",
    "Hardly {contrast}: that {thing} is {opinion}.",
    "We found the {thing} {opinion}, if a little {contrast}.",
)
PEOPLE = ("Maria Lopez", "John Baker", "Aiko Tanaka", "Peter Novak", "Sarah", "Omar Hassan")
PLACES = ("Paris", "Kenya", "New York", "Lisbon", "Canada", "Lake Geneva", "Seoul")
BODIES = ("Siemens", "the Red Cross", "Toyota", "the United Nations", "Oxford University")
NEWS = (
    "{person} left {body} and moved to {place}.",
    "In {place}, {body} hired {person} last year.",
    "{person} told {body} about the French plan.",
    "A German team from {body} met {person} near {place}.",
)


def save_table(path: Path, header: tuple[str, str], rows: Iterable[tuple[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def reviews(count: int, seed: int) -> list[tuple[str, str, str]]:
    """Different sentences, each with its opinion and its topic."""
    dice, made = random.Random(seed), dict[str, tuple[str, str]]()
    while len(made) < count:
        topic, (mood, opposite) = dice.choice(list(THINGS)), dice.sample(list(OPINIONS), 2)
        thing, other = dice.sample(THINGS[topic].split(), 2)
        opinion, contrast = (dice.choice(OPINIONS[each].split()) for each in (mood, opposite))
        text = dice.choice(REVIEWS)
        made[text.format(thing=thing, other=other, opinion=opinion, contrast=contrast)] = (
            mood,
            topic,
        )
    return [(text, *labels) for text, labels in made.items()]


def news(count: int, seed: int) -> list[str]:
    dice = random.Random(seed)
    parts = {"person": PEOPLE, "place": PLACES, "body": BODIES}
    return [
        dice.choice(NEWS).format(**{name: dice.choice(words) for name, words in parts.items()})
        for _ in range(count)
    ]


def save_all(folder: Path) -> None:
    header = ("text", "label")
    save_table(folder / "reviews.csv", header, ((text, mood) for text, mood, _ in reviews(300, 1)))
    save_table(folder / "topics.csv", header, ((text, about) for text, _, about in reviews(300, 2)))
    prompts = [" ".join(line.split()[:6]) for line in news(16, 4)]
    for name, lines in (("news.txt", news(120, 3)), ("prompts.txt", prompts)):
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
