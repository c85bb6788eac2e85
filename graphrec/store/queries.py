"""The query files under cypher/."""

from functools import cache
from importlib.resources import files


@cache
def query(name: str) -> str:
    return (files("graphrec.cypher") / "store" / f"{name}.cypher").read_text(encoding="utf-8")


@cache
def chained(names: tuple[str, ...]) -> str:
    """Queries as subqueries, one after another. The parameters of the first begin with `q0_`."""
    texts = (query(name).replace("$", f"$q{number}_") for number, name in enumerate(names))
    return "".join(f"CALL () {{\n{text}}}\n" for text in texts)


def schema() -> list[str]:
    entries = sorted((files("graphrec.cypher") / "schema").iterdir(), key=lambda file: file.name)
    return [file.read_text(encoding="utf-8") for file in entries if file.name.endswith(".cypher")]
