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
    It would also as the counts of nodes and edges change, which stalls all writers for a second.
    """
    texts = (query(name).replace("$", f"$q{number}.") for number, name in enumerate(names))
    calls = "".join(f"CALL () {{\n{text}}}\n" for text in texts)
    return calls and f"CYPHER replan=skip\n{calls}"


def schema() -> list[str]:
    entries = sorted((files("graphrec.cypher") / "schema").iterdir(), key=lambda file: file.name)
    return [file.read_text(encoding="utf-8") for file in entries if file.name.endswith(".cypher")]
