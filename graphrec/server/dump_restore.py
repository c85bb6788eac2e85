"""Dumping and restoring a home whose server is stopped. The caller holds the home's lock."""

from pathlib import Path
from typing import BinaryIO

from graphrec.core.progress import Progress
from graphrec.errors import DatabaseError
from graphrec.server import java
from graphrec.server.dumps import write_sealed
from graphrec.server.folder import Folder
from graphrec.server.launch import launch, run_server
from graphrec.server.memory import Memory
from graphrec.server.process import halt


def dump(
    folder: Folder, installation: Path, memory: Memory, file: BinaryIO, progress: Progress
) -> None:
    try:
        try:
            archive = java.dump_database(folder, installation)
        except DatabaseError:
            # Neo4j dumps nothing after a crash, until a start has replayed its log.
            launch(folder, installation, memory, progress)
            halt(folder)
            archive = java.dump_database(folder, installation)
        write_sealed(archive, file)
    finally:
        folder.settle()


def restore(folder: Folder, installation: Path, memory: Memory, file: BinaryIO) -> None:
    """Leave the server running on the dump's data, or stopped with the data that it had."""
    if folder.needs_creation():
        folder.begin_creation()
    folder.read_password()  # if it is lost, say so before the long part
    try:
        java.load_database(folder, installation, file)
        folder.swap_in_scratch()
        java.set_initial_password(folder, installation)  # a dump holds no accounts
        run_server(folder, installation, memory)
    finally:
        folder.settle()
