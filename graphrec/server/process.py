"""Starting a home's processes, and recognising and ending its server."""

import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import psutil

from graphrec.server.folder import Folder

MAIN_CLASS = "org.neo4j.server.CommunityEntryPoint"
# Tells the server from a Neo4j that the user started by hand in the same folder.
MANAGED_FLAG = "-Dgraphrec.managed=true"
SHUTDOWN_SECONDS = 120

if sys.platform == "win32":
    _DETACHED = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _DETACHED = 0


def spawn_detached(
    command: list[str],
    log_file: Path,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    stdin: BinaryIO | None = None,
) -> subprocess.Popen[bytes]:
    """Start a process that is tied to neither our terminal nor our pipes."""
    with log_file.open("wb") as log:
        return subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=stdin or subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=_DETACHED,
            umask=-1 if sys.platform == "win32" else 0o077,
        )


def reap(process: subprocess.Popen[bytes]) -> None:
    """Leave no zombie if we outlive it."""
    threading.Thread(target=process.wait, daemon=True).start()


def is_server(pid: int, home: Path) -> bool:
    """Whether the process is this home's live server, whatever became of the id since.

    The working folder is the proof. Unlike a path on the command line, it follows a home
    that is moved, and is not shared with a copy. A zombie has none.
    """
    try:
        process = psutil.Process(pid)
        return MANAGED_FLAG in process.cmdline() and home.samefile(process.cwd())
    except psutil.Error, OSError:
        return False


def halt(folder: Folder) -> bool:
    """Stop the server on purpose, so that no one takes it for a crash."""
    if record := folder.read_record():  # send no one to a server that is closing
        folder.write_record(record._replace(pid=None))
    return stop_servers(folder.path)


def stop_servers(home: Path) -> bool:
    """End the home's server, recorded or not, and wait for its exit. False if there was none."""
    servers = [process for process in psutil.process_iter() if is_server(process.pid, home)]
    for server in servers:
        with suppress(psutil.NoSuchProcess):  # psutil also checks that the id was not reused
            server.terminate()
            if not _exits(server):
                server.kill()  # committed writes are in the log, and the next start replays them
                _exits(server)
    return bool(servers)


def _exits(process: psutil.Process) -> bool:
    # Process.wait() would hang on a zombie, which a container with no init never reaps.
    deadline = time.monotonic() + SHUTDOWN_SECONDS
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
