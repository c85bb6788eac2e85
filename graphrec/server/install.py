"""The one copy of the server that all of a user's homes share."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from graphrec.core.progress import Progress
from graphrec.errors import DatabaseError, InputError
from graphrec.server.jars import Jar
from graphrec.server.locking import exclusively


def install(jars: Sequence[Jar], progress: Progress) -> Path:
    """Return a folder with the jars under `lib` and `plugins`, downloading those it lacks.

    A jar gets its final name only once it is checked, so what an interruption leaves is
    good, and the next call carries on from there.
    """
    cache = _cache()
    fingerprint = hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()
    installation = cache / f"neo4j-{fingerprint[:12]}"
    try:
        if _missing(jars, installation) or not (installation / "unpacked").exists():
            installation.mkdir(parents=True, exist_ok=True)
            waiting = "Waiting for another graphrec to finish downloading Neo4j"
            with exclusively(installation / "download.lock", progress, waiting):
                _complete(jars, installation, progress)
    except OSError as error:
        raise DatabaseError(
            f"Cannot install Neo4j in {cache}: {error.strerror}. "
            "Set GRAPHREC_CACHE to a folder that you can write to, with 250 MB free."
        ) from error
    return installation


def _cache() -> Path:
    chosen = os.environ.get("GRAPHREC_CACHE") or user_cache_path("graphrec", appauthor=False)
    cache = Path(chosen).expanduser().resolve()
    if os.pathsep in str(cache):
        raise InputError(
            f"Java cannot load code from {cache}, as the path has a '{os.pathsep}' in it. "
            "Set GRAPHREC_CACHE to another folder."
        )
    return cache


def _missing(jars: Sequence[Jar], installation: Path) -> list[Jar]:
    # Hashing on every start is cheap beside Java's own start, and mends a damaged cache.
    return [jar for jar in jars if not jar.matches(installation / jar.folder / jar.name)]


def _complete(jars: Sequence[Jar], installation: Path, progress: Progress) -> None:
    from graphrec.server.download import download

    missing = _missing(jars, installation)  # another process may have done the work
    scratch = installation / "partial"
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        if missing:
            megabytes = sum(jar.size for jar in missing) / 1e6
            progress.note(f"Downloading Neo4j ({megabytes:.0f} MB, once) to {installation}")
            download(missing, installation, scratch, progress)
        if not (installation / "unpacked").exists():
            _unpack_browser(installation, scratch / "unpacked")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _unpack_browser(installation: Path, draft: Path) -> None:
    # Neo4j's web server finds no pages inside a jar whose path is not ASCII.
    draft.mkdir(parents=True)
    for jar in (installation / "lib").glob("neo4j-browser-*.jar"):
        shutil.unpack_archive(jar, draft, "zip")
    draft.rename(installation / "unpacked")
