"""Which concepts a user means by a word."""

import difflib
import re
from collections.abc import Iterable, Sequence

from graphrec.errors import UnknownIdError

# A category below another is named by its whole path.
PATH_MARK = " > "


def steps_of(text: str) -> list[str]:
    """The steps of `Pets > Dogs`, `pets.dogs` or `Pets/Dogs`."""
    return [step.strip() for step in re.split(">" if ">" in text else "[./]", text)]


def best_fits(text: str, concepts: Iterable[tuple[str, Sequence[str]]]) -> list[int]:
    """The positions of the best among (name, labels), in any case.

    An ontology's name beats its synonyms, and those beat a catalogue's value, which has no labels.
    Paths that pass through the word, or through its steps, always count.
    """
    word, fits, paths = text.strip().lower(), {}, []
    runs = [f"{PATH_MARK}{run}{PATH_MARK}" for run in (word, PATH_MARK.join(steps_of(word)))]
    for position, (name, labels) in enumerate(concepts):
        if PATH_MARK in name and any(
            run in f"{PATH_MARK}{name.lower()}{PATH_MARK}" for run in runs
        ):
            paths.append(position)
        elif name.lower() == word:
            fits[position] = 0 if labels else 2
        elif word in map(str.lower, labels):
            fits[position] = 1
    return paths + [position for position, fit in fits.items() if fit == min(fits.values())]


def unknown_concept(text: str, names: Iterable[str]) -> UnknownIdError:
    spellings = {name.lower(): name for path in names for name in path.split(PATH_MARK)}
    close = [repr(spellings[name]) for name in difflib.get_close_matches(text.lower(), spellings)]
    hint = f"Did you mean {' or '.join(close)}?" if close else "Concepts come from the catalogue."
    return UnknownIdError(f"There is no concept {text!r}. {hint}")
