"""The query files under cypher/."""

from functools import cache
from importlib.resources import files


@cache
def query(name: str) -> str:
    return (files("graphrec.cypher") / "store" / f"{name}.cypher").read_text(encoding="utf-8")


def schema() -> list[str]:
    entries = sorted((files("graphrec.cypher") / "schema").iterdir(), key=lambda file: file.name)
    return [file.read_text(encoding="utf-8") for file in entries if file.name.endswith(".cypher")]
