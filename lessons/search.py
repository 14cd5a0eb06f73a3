"""Find lessons, their pages and algorithms by a few words."""

import re
from functools import cache
from typing import NamedTuple

from engine import catalog
from lessons import course
from lessons.lesson import load
from lessons.quotes import QUOTE


class Hit(NamedTuple):
    title: str
    where: str
    algorithm: str = ""
    lesson: str = ""
    page: str | None = None


def _folded(text: str) -> str:
    return re.sub(r"[-_*`]", "", " ".join(text.casefold().split()))


@cache
def _index() -> list[tuple[Hit, str, str]]:
    """Each hit with its names and its text."""
    entries = course.entries().values()
    index = [(Hit(e.heading, "lesson", lesson=e.id), f"{e.heading} {e.id}", course.unit_title(e.unit)) for e in entries]
    index += [(Hit(title, "algorithm", name), f"{title} {name}", "") for name, title in catalog.TITLES.items()]
    for entry in entries:
        sections: dict[str, str] = {}
        for page in load(entry.id).pages:
            key = page.key.partition("/")[0]
            sections[key] = f"{sections.get(key, entry.title)} {QUOTE.sub('', page.prose)}"
        for key, text in sections.items():
            title = load(entry.id).page(key).title
            index.append((Hit(title, entry.heading, lesson=entry.id, page=key), title, text))
    return [(hit, _folded(names), _folded(text)) for hit, names, text in index]


def search(query: str) -> list[Hit]:
    """Hits by name come first, then pages by how often they use the words. No words finds all but the pages."""
    words = _folded(query).split()
    ranked = [
        (not all(word in names for word in words), hit.page is not None, -text.count(" ".join(words)) * bool(words), at)
        for at, (hit, names, text) in enumerate(_index())
        if all(word in names or word in text for word in words) and (words or hit.page is None)
    ]
    return [_index()[rank[-1]][0] for rank in sorted(ranked)]
