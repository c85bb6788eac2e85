"""Which concepts a user means by a word."""

import difflib
from collections.abc import Iterable, Sequence

from graphrec.errors import UnknownIdError


def best_fits(text: str, concepts: Iterable[tuple[str, Sequence[str]]]) -> list[int]:
    """The positions of the best among (name, labels), in any case.

    An ontology's name beats its synonyms, and those beat a catalogue's value, which has no labels.
    """
    word, fits = text.strip().lower(), {}
    for position, (name, labels) in enumerate(concepts):
        if name.lower() == word:
            fits[position] = 0 if labels else 2
        elif word in map(str.lower, labels):
            fits[position] = 1
    return [position for position, fit in fits.items() if fit == min(fits.values())]


def unknown_concept(text: str, names: Iterable[str]) -> UnknownIdError:
    spellings = {name.lower(): name for name in names}
    close = [repr(spellings[name]) for name in difflib.get_close_matches(text.lower(), spellings)]
    hint = f"Did you mean {' or '.join(close)}?" if close else "Concepts come from the catalogue."
    return UnknownIdError(f"There is no concept {text!r}. {hint}")
