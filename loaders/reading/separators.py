"""Cells that list several values, or give a path of categories. The whole column decides."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from graphrec.core.concept_names import PATH_MARK
from graphrec.loaders.reading.roles import name_words

_LIST_NAME = re.compile(r"\b(tags|keywords|labels|genres?|categories|collections)$")
_ONE_NAME = re.compile(r"\b(brand|vendor|manufacturer|publisher|supplier|designer)( name)?$")
_PATH_NAME = re.compile(r"categor|path|taxonomy|breadcrumb|product type|department")
# The commas of "Acme, Inc." and "1,000 pieces" part nothing.
_NOT_IN_NAME = r"(?!\s*(?i:inc|ltd|llc|llp|co|corp|gmbh|s\.a|jr|sr)\b\.?\s*(?:[,;]|$))"
_LIST_MARKS = {
    ";": re.compile(r";"),
    ",": re.compile(rf"(?!(?<=\d),\d{{3}}\b),{_NOT_IN_NAME}(?![^()]*\))"),
}
_PATH_MARKS = {
    ">": re.compile(r"(?<=\S)\s*(?:-?>+|[\u203a»])\s*(?=\S)"),
    "/": re.compile(r"/"),
    ".": re.compile(r"(?<=\w)\.(?=[^\W\d])"),
}
# "Clothing, Shoes & Jewelry" is one name, unless other cells show that the column has lists.
_PHRASE = re.compile(r"[^>]*(&|\band\b)", re.IGNORECASE)


def split_cell(
    cell: str | Iterable[str], list_mark: str | None, path_mark: str | None
) -> list[str]:
    """A cell's values, with each path in the form `Pets > Dogs`."""
    values = [cell] if isinstance(cell, str) else list(cell)
    if list_mark:
        values = [part for value in values for part in _parts(value, _LIST_MARKS[list_mark])]
    if path_mark:
        values = [PATH_MARK.join(_parts(value, _PATH_MARKS[path_mark])) for value in values]
    return values


def find_marks(name: str, cells: Iterable[object]) -> tuple[str | None, str | None]:
    """The mark that parts a column's values, and that which parts the steps of each."""
    texts: set[str] = set()
    members: set[str] = set()
    for cell in cells:
        if isinstance(cell, str):
            texts.add(cell)
        elif isinstance(cell, list):
            members.update(cell)
    words = name_words(name)
    # Where a file has real lists, its commas are part of the names.
    may_list = not members and not _ONE_NAME.search(words)
    list_mark = next((m for m in _LIST_MARKS if may_list and _is_list(words, texts, m)), None)
    values = {*members, *split_cell(texts, list_mark, None)}
    return list_mark, next((mark for mark in _PATH_MARKS if _is_path(words, values, mark)), None)


def _is_list(words: str, texts: Collection[str], mark: str) -> bool:
    """A list's members also stand alone, or first in one cell and later in another.

    The parts of "Paris, France" and "Austen, Jane" keep their places.
    """
    lists = [_parts(text, _LIST_MARKS[mark]) for text in texts if mark in text]
    lists = [parts for parts in lists if len(parts) > 1]
    plain = [parts for parts in lists if mark != "," or not _PHRASE.match(parts[-1])]
    if mark != "," and len(lists) < sum("," in text for text in texts):
        return False
    if plain and (mark != "," or _LIST_NAME.search(words)):
        return True
    alone = {_root(text) for text in texts if mark not in text and ">" not in text}
    first = alone | {_root(parts[0]) for parts in lists}
    free = alone | first.intersection(_root(part) for parts in lists for part in parts[1:])
    if any(">" in text for text in texts):
        return 2 * sum(_root(parts[-1]) in free for parts in lists) > len(lists)
    shown = [parts for parts in lists if not free.isdisjoint(map(_root, parts))]
    if 2 * len(shown) < len(lists):
        return False
    is_repeated = len(shown) > 1 and any(not _PHRASE.match(parts[-1]) for parts in shown)
    return is_repeated or any(free.issuperset(map(_root, parts)) for parts in shown)


def _is_path(words: str, values: Collection[str], mark: str) -> bool:
    if mark != ">" and not _PATH_NAME.search(words):
        return False
    paths = [_parts(value, _PATH_MARKS[mark]) for value in values if "<" not in value]
    paths = [steps for steps in paths if len(steps) > 1]
    if mark == ">":
        return 10 * len(paths) > len(values)
    # "Hats/Caps" is no path, so these marks need more: many paths, which branch or run deep.
    roots = Counter(steps[0] for steps in paths)
    is_tree = any(len(steps) > 2 or roots[steps[0]] > 1 for steps in paths)
    return is_tree and 2 * len(paths) >= len(values)


def _root(value: str) -> str:
    return value.partition(">")[0].strip().casefold()


def _parts(text: str, mark: re.Pattern[str]) -> list[str]:
    return [part.strip() for part in mark.split(text) if part.strip()]
