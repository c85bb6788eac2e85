"""Pages as HTML. Every value is escaped."""

from datetime import UTC, date, datetime
from itertools import cycle

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from graphrec.console.address import KEPT, page
from graphrec.console.visit import Missing


def _prose(message: str) -> Markup:
    """An error's message, with what stands in backticks as code."""
    pieces = message.split("`") if message.count("`") % 2 == 0 else [message]
    forms = cycle([Markup("{}"), Markup("<code>{}</code>")])
    return Markup().join(next(forms).format(piece) for piece in pieces)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _percent(share: float, digits: int = 0) -> str:
    least = 10**-digits / 100
    return f"<{least:.{digits}%}" if 0 < share < least / 2 else f"{share:.{digits}%}"


def _day(when: float | str, with_time: bool = False) -> str:
    """Of epoch milliseconds, or of a time in ISO 8601."""
    if isinstance(when, str):
        moment = datetime.fromisoformat(when)
    else:
        moment = datetime.fromtimestamp(when / 1000, UTC)
    return f"{moment.day} {moment:%b %Y}{f', {moment:%H:%M} UTC' if with_time else ''}"


def _cell(value: object) -> str:
    """A catalogue's value."""
    match value:
        case bool():
            return "yes" if value else "no"
        case date():
            return value.isoformat()
        case tuple():
            return ", ".join(map(_cell, value))
    return str(value)


TEMPLATES = Environment(
    loader=PackageLoader("graphrec.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {"page": page, "KEPT": KEPT}
TEMPLATES.tests["missing"] = lambda value: isinstance(value, Missing)
TEMPLATES.filters |= {
    "prose": _prose,
    "counted": _counted,
    "percent": _percent,
    "day": _day,
    "cell": _cell,
    "number": "{:,}".format,
    "decimal": "{:,.2f}".format,
}
