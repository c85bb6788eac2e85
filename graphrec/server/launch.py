"""Taking a home from stopped to answering queries."""

import json
import re
import subprocess
import time
from importlib.resources import files
from pathlib import Path
from string import Template

from graphrec.core.atomic import write_text
from graphrec.core.progress import Progress
from graphrec.errors import DatabaseError, InputError
from graphrec.server import java
from graphrec.server.address import LOOPBACK, Address, Ports, free_ports
from graphrec.server.folder import Folder, Record, write_privately
from graphrec.server.memory import Memory
from graphrec.server.process import stop_servers
from graphrec.server.tx_log_repair import repair_logs
from graphrec.store.pictures import FILES, guide

START_SECONDS = 600  # recovery from a crash is part of a start
PORT_ATTEMPTS = 3
GUIDE = "graphrec.html"


class _FailedStartError(DatabaseError):
    """The server ended, or could not open its database."""


def launch(folder: Folder, installation: Path, memory: Memory, progress: Progress) -> Address:
    """Start the server and record it, or leave none running. The caller holds the home's lock."""
    # A server that an interrupted command left, or whose home was moved, still locks the data.
    stop_servers(folder.path)
    folder.settle()
    if folder.needs_creation():
        folder.begin_creation()
        java.set_initial_password(folder, installation)
    try:
        return run_server(folder, installation, memory)
    except _FailedStartError:
        if not (kept := repair_logs(folder.transactions, folder.cut_from_logs)):
            raise
    progress.note(
        "Neo4j did not start, and its transaction log ended in the same bytes twice, as after a "
        f"full disk. The repeat was cut off, and is kept in {', '.join(map(str, kept))}. "
        "Starting again."
    )
    return run_server(folder, installation, memory)


def run_server(folder: Folder, installation: Path, memory: Memory) -> Address:
    """Start it on the data that is in place."""
    password = folder.read_password()
    folder.copy_plugins(installation / "plugins")
    has_guide = _publish_guide(installation)

    previous = folder.read_record()
    try:
        for _ in range(PORT_ATTEMPTS):
            ports = free_ports(previous.ports if previous else None)
            write_privately(folder.settings_file, _settings(ports, memory, has_guide))
            server = java.spawn_server(folder, installation, memory.heap)
            if _comes_up(server, folder):
                address = ports.address(password)
                has_nodes(address, folder)  # it says "Started" even if the database did not open
                folder.finish_creation()
                folder.write_record(Record(ports, server.pid))
                return address
            # A port can be taken between our choosing it and Java's binding it.
            if "Address already in use" not in _read(folder.console_log):
                break
        raise _failure(folder.console_log)
    except BaseException:
        stop_servers(folder.path)
        raise


def _settings(ports: Ports, memory: Memory, has_guide: bool) -> str:
    template = Template(files("graphrec.server").joinpath("neo4j.conf").read_text("utf-8"))
    # The sheet is in Browser's JSON form, since a semicolon would end the command.
    style = json.dumps(json.loads((FILES / "style.grass").read_text("utf-8")))
    commands = ["config autoComplete: false", f"style {style}", 'param user: ""', "clear"]
    if has_guide:
        commands.append(f"guide {ports.address('').browser}{GUIDE}")
    return template.substitute(
        ports._asdict(), host=LOOPBACK, page_cache=memory.page_cache, welcome="; ".join(commands)
    )


def _publish_guide(installation: Path) -> bool:
    """Put it among Browser's pages: Neo4j serves one folder, and the policy allows no other."""
    page, text = installation / "unpacked" / "browser" / GUIDE, guide()
    try:
        if not page.exists() or _read(page) != text:
            write_text(page, [text])
    except InputError:
        return page.exists()  # a read-only cache must not keep the server from starting
    return True


def _comes_up(server: subprocess.Popen[bytes], folder: Folder) -> bool:
    """Wait for the server's own word: an open port could be someone else's."""
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None:
        if re.search(r"INFO\s+Started\.", _read(folder.console_log)):
            return True
        if time.monotonic() > deadline:
            raise DatabaseError(
                f"Neo4j did not start within {START_SECONDS} seconds. See {folder.debug_log}."
            )
        time.sleep(0.05)
    return False


def has_nodes(address: Address, folder: Folder) -> bool:
    from graphrec.store.database import Database
    from graphrec.store.failures import is_wrong_password

    database = Database.open(address.uri, (address.user, address.password), None)
    try:
        with database.driver:
            return bool(database.read("has_nodes"))
    except DatabaseError as error:
        if is_wrong_password(error.__cause__):
            raise DatabaseError(
                f"Neo4j refused the password in {folder.password_file}. "
                "If you changed the password, put the new one in that file."
            ) from error
        raise _failure(folder.debug_log) from error


def _failure(log: Path) -> DatabaseError:
    """Quote the deepest cause in the log, or its last lines if Java itself gave up."""
    text = _read(log)
    causes = re.findall(r"^Caused by: (.+)", text, re.MULTILINE)
    errors = re.findall(r" ERROR +(.+)", text)
    ending = " ".join(text.strip().splitlines()[-4:]) or "it ended without a message"
    cause = (causes or errors or [ending])[-1]
    return _FailedStartError(f"Neo4j failed to start: {cause.strip().rstrip('.')}. See {log}.")


def _read(log: Path) -> str:
    return log.read_text("utf-8", errors="replace")
