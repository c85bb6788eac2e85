"""The named queries of cypher/explore/, whose opening comments describe them.

Each ends in a line that returns its columns by name. Among them, `graph` is a flat list of nodes
and edges to draw, and `caption`, if it is there, is what the first of those should say.
"""

import difflib
import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from graphrec.errors import InputError

DRAWN = ("caption", "graph")
_PARAMETER = re.compile(r"^// \$(\w+)(?: = (.*?))?: ", re.MULTILINE)
_ESCAPED = re.compile(r"[^\w !#%&()*+,./:<=>?@\[\]^|~-]")


class NamedQuery(NamedTuple):
    """`defaults` has every parameter, with None for one that must be given."""

    name: str
    summary: str
    defaults: Mapping[str, Any]
    text: str

    @property
    def columns(self) -> list[str]:
        """Without those that are only there to be drawn."""
        names = self.text.splitlines()[-1].removeprefix("RETURN ").split(", ")
        return [name for name in names if name not in DRAWN]

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """All parameters. One with a whole number for its default takes one; others take text."""
        takes = f"{self.name} takes: {', '.join(self.defaults)}."
        for key in given.keys() - self.defaults.keys():
            raise InputError(f"There is no parameter {key!r}. {takes}")
        values = {**self.defaults, **given}
        for key, value in values.items():
            if value is None:
                raise InputError(f"{self.name} needs the parameter {key}, as --param {key}=VALUE.")
            if not isinstance(self.defaults[key], int):
                values[key] = str(value)
            elif re.fullmatch("[0-9]{1,9}", str(value)):
                values[key] = int(value)
            else:
                raise InputError(f"{key} is a whole number, not {value!r}.")
        return values

    def literals(self, given: Mapping[str, Any]) -> dict[str, str]:
        """All parameters, as Cypher."""
        return {key: literal(value) for key, value in self.arguments(given).items()}


def literal(value: str | int) -> str:
    """As Cypher. Escapes also cover what Browser's editor would take for the end of a statement."""
    if isinstance(value, int):
        return str(value)

    def escape(found: re.Match[str]) -> str:
        # The server reads \u escapes before it looks for quotes, so these two need their own.
        if found[0] in "'\\":
            return "\\" + found[0]
        units = found[0].encode("utf-16-be", "surrogatepass").hex()
        return "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))

    # An escaped backslash before a "u" would still be read as the start of an escape.
    return "'" + _ESCAPED.sub(escape, value).replace("\\\\u", "\\\\' + 'u") + "'"


@cache
def named_queries() -> dict[str, NamedQuery]:
    found = {}
    for file in sorted((files("graphrec.cypher") / "explore").iterdir(), key=lambda f: f.name):
        if (name := file.name.removesuffix(".cypher")) != file.name:
            text = file.read_text(encoding="utf-8")
            defaults = {key: json.loads(value or "null") for key, value in _PARAMETER.findall(text)}
            found[name] = NamedQuery(name, text.splitlines()[0].removeprefix("// "), defaults, text)
    return found


def find_query(name_or_cypher: str) -> NamedQuery | None:
    """None for Cypher, which is never a single word."""
    if not re.fullmatch(r"[\w.-]*", word := name_or_cypher.strip()):
        return None
    name = word.lower().replace("-", "_").removesuffix(".cypher")
    if name not in (queries := named_queries()):
        close = difflib.get_close_matches(name, queries, 1)
        hint = f"Did you mean {close[0]!r}?" if close else "`graphrec query` lists them."
        raise InputError(f"There is no query {word!r}. {hint}")
    return queries[name]
