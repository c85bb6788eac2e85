"""Values and names as messages quote them."""

from collections.abc import Sequence

from graphrec.loaders.reading.limits import too_deep

_SHOWN_CHARACTERS = 60
_SHOWN_NAMES = 40


def shown(value: object) -> str:
    text = "[...]" if too_deep(value) else str(value).strip(" ")
    return repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "...")


def listed(names: Sequence[str]) -> str:
    return ", ".join(shown(name) for name in names[:_SHOWN_NAMES]) or "none"
