"""The units, and the lessons that the content folder holds for them."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from engine import catalog
from engine.errors import InputError, unknown
from lessons.directives import build

CONTENT = Path(__file__).parent / "content"
FORMAT = 1
UNITS = {
    1: "Text processing",
    2: "N-gram language models",
    3: "Classifiers",
    4: "HMM and MEMM",
    5: "Graphical models, CRF",
    6: "Word vectors",
    7: "Machine translation",
    8: "Question answering",
    9: "Neural networks",
    10: "Transformers",
    11: "Contextual models",
}


@dataclass(frozen=True, eq=False)
class Entry:
    """A lesson's front matter: all that the course map needs."""

    path: Path
    format: int
    title: str
    unit: int
    position: int
    minutes: int
    algorithms: list[str] = field(default_factory=list)
    practice: Mapping[str, str] = field(default_factory=dict)  # generated skill → the page that teaches it

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def heading(self) -> str:
        return f"{self.unit}.{self.position} {self.title}"


def split_front_matter(text: str) -> tuple[str, str]:
    before, _, rest = text.partition("+++\n")
    front, closed, body = rest.partition("\n+++\n")
    if before.strip() or not closed:
        raise InputError("it must open with its title and unit between two lines of +++.")
    return front, body


def read_entry(path: Path) -> Entry:
    try:
        front = tomllib.loads(split_front_matter(path.read_text("utf-8-sig"))[0])
        if front.get("format") != FORMAT:
            raise InputError(f"it must say format = {FORMAT}; a higher number needs a newer nlptutor.")
        entry = build(Entry, front | {"path": path})
        if entry.unit not in UNITS:
            raise InputError(f"unit must be from 1 to {len(UNITS)}.")
    except (InputError, tomllib.TOMLDecodeError) as fault:
        raise InputError(f"{path.name}, front matter: {fault}") from None
    return entry


@cache
def entries() -> dict[str, Entry]:
    """Every lesson by id, in teaching order."""
    found = sorted(map(read_entry, CONTENT.glob("*/*.md")), key=lambda entry: (entry.unit, entry.position))
    return {entry.id: entry for entry in found}


def entry(lesson_id: str) -> Entry:
    if lesson_id.lower() not in entries():
        raise unknown("lesson", lesson_id, entries())
    return entries()[lesson_id.lower()]


def by_unit() -> dict[int, list[Entry]]:
    units: dict[int, list[Entry]] = {}
    for each in entries().values():
        units.setdefault(each.unit, []).append(each)
    return units


def in_topics(topics: Iterable[str]) -> list[Entry]:
    """The lessons of these lesson ids, algorithm ids and unit numbers; all lessons if there are none."""
    units = {str(number): lessons for number, lessons in by_unit().items()}
    teaching = {name: [each for each in entries().values() if name in each.algorithms] for name in catalog.TITLES}
    known = (
        {name: lessons for name, lessons in teaching.items() if lessons}
        | units
        | {each.id: [each] for each in entries().values()}
    )
    chosen: set[Entry] = set()
    for topic in topics:
        if topic.lower() not in known:
            if topic in map(str, UNITS):
                raise InputError(f"Unit {topic} has no lessons. The units that have are {', '.join(units)}.")
            raise unknown("lesson or unit", topic, known)
        chosen.update(known[topic.lower()])
    return [each for each in entries().values() if each in chosen or not chosen]
