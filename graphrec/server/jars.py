"""The lock: the jars that make up the server, and what each must hash to."""

import hashlib
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple


class Jar(NamedTuple):
    group: str
    artifact: str
    version: str
    classifier: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.artifact, self.version, self.classifier))) + ".jar"

    @property
    def folder(self) -> str:
        # Neo4j looks for procedures in its plugins folder alone.
        return "plugins" if self.group == "org.neo4j.gds" else "lib"

    def matches(self, path: Path) -> bool:
        """Whether the file is there, and is exactly this jar."""
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


def locked_jars() -> list[Jar]:
    jars = []
    for line in files("graphrec.server").joinpath("jars.lock").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            coordinates, size, sha256 = line.split()
            group, artifact, version, *classifier = coordinates.split(":")
            jars.append(Jar(group, artifact, version, "".join(classifier), int(size), sha256))
    return jars
