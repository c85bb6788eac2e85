"""Settings as people write them: in a TOML file, or as `key=value`."""

import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphrec.errors import InputError

SETTINGS_FILE = Path("graphrec.toml")
DEEPEST = 20


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return _parse(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def updated_toml(path: Path, values: Mapping[str, Any]) -> str:
    """The text of a settings file, if there is one, with these values set."""
    import tomlkit

    earlier = read_settings(path) if path.exists() else {}
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    document.update({key: value for key, value in values.items() if earlier.get(key) != value})
    return tomlkit.dumps(document)


def parse_assignments(assignments: Iterable[str], base: Mapping[str, Any]) -> dict[str, Any]:
    """Lay `key=value` texts over `base`. `table.key=value` sets one entry of a table."""
    values = dict(base)
    for key, text in _each_once(assignments).items():
        table, dot, entry = key.partition(".")
        entries = earlier if isinstance(earlier := values.get(table), dict) else {}
        values[table] = {**entries, entry: _value(text)} if dot else _value(text)
    return values


def parse_grid(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """Read `key=a,b,c` texts."""
    grid = {}
    for key, text in _each_once(assignments).items():
        values = _value(f"[{text}]")
        grid[key] = values if isinstance(values, list) else list(map(_value, text.split(",")))
    return grid


def _parse(text: str) -> dict[str, Any]:
    """Raises ValueError, also for nesting that would exhaust the stack, here or later."""
    with suppress(RecursionError):
        if _depth(values := tomllib.loads(text)) <= DEEPEST:
            return values
    raise ValueError(f"it is nested more than {DEEPEST} levels deep")


def _depth(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _each_once(assignments: Iterable[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"Write a setting as key=value, not {assignment!r}.")
        if texts.setdefault(key.strip(), text) != text:
            raise InputError(f"The setting {key.strip()} is given two values. Give one.")
    return texts


def _value(text: str) -> Any:
    """A TOML value, or else a plain word."""
    try:
        return _parse(f"value = {text}")["value"]
    except ValueError:
        return text.strip()
