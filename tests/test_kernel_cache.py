"""Where compiled kernels are kept, and when they are compiled again."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import graphrec

HEAD = "from graphrec.engine.kernel import kernel\n"
CALLEE = HEAD + "@kernel\ndef inner():\n    return {}\n"
CALLER = HEAD + "from graphrec.far.down import inner\n@kernel\ndef outer():\n    return inner()\n"
CALL = "from graphrec.caller import outer; print(outer(), len(outer.compiled.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    """The kernel decorator, with one kernel that calls another in a subfolder."""
    copy = tmp_path / "graphrec"
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(graphrec.__file__).parent, copy, ignore=caches)
    (copy / "__init__.py").write_text("")
    (copy / "far").mkdir()
    (copy / "far" / "down.py").write_text(CALLEE.format(1))
    (copy / "caller.py").write_text(CALLER)
    return copy


def call(package, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    return subprocess.run(
        [sys.executable, "-B", "-c", CALL],
        cwd=package.parent,
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )


def test_a_cached_kernel_is_compiled_again_when_one_that_it_calls_changes(package):
    assert call(package).stdout == "1 0\n"
    assert call(package).stdout == "1 1\n"
    (package / "far" / "down.py").write_text(CALLEE.format(2))
    assert call(package).stdout == "2 0\n"


def test_kernels_run_where_no_folder_can_be_written(package):
    # A file in a folder's place stops the superuser too.
    for folder in (package, package / "far", package / "engine"):
        (folder / "__pycache__").write_text("")
    nowhere = str(package / "caller.py")
    done = call(package, HOME=nowhere, XDG_CACHE_HOME=nowhere)
    assert done.stdout == "1 0\n"
    assert done.stderr.count("NUMBA_CACHE_DIR") == 1
