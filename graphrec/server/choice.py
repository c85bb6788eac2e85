"""Which home, if any, a command means."""

import os
from pathlib import Path

from graphrec.core.arguments import PathLike
from graphrec.errors import InputError
from graphrec.server.home import Home

DEFAULT_HOME = Path(".graphrec")


def choose_home(home: PathLike | None) -> Home | None:
    """An explicit home wins over NEO4J_URI, and that over the default home. None means the URI."""
    if home is not None and not str(home):
        raise InputError("The home is empty. Name a folder.")
    if named := home or os.environ.get("GRAPHREC_HOME"):
        return Home(named)
    return None if os.environ.get("NEO4J_URI") else Home(DEFAULT_HOME)
