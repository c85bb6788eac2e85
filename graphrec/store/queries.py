"""The query files under cypher/."""

from functools import cache
from importlib.resources import files


@cache
def query(name: str) -> str:
    return (files("graphrec.cypher") / "store" / f"{name}.cypher").read_text(encoding="utf-8")


@cache
def chained(names: tuple[str, ...]) -> str:
    """Queries as subqueries, one after another. The parameters of the first are in the map `q0`.

    Neo4j would plan the whole again for each new type or size of a parameter, but not of a map's.
    """
    texts = (query(name).replace("$", f"$q{number}.") for number, name in enumerate(names))
    return "".join(f"CALL () {{\n{text}}}\n" for text in texts)


def schema() -> list[str]:
    entries = sorted((files("graphrec.cypher") / "schema").iterdir(), key=lambda file: file.name)
    return [file.read_text(encoding="utf-8") for file in entries if file.name.endswith(".cypher")]
