"""Compiling the default method's kernels ahead of a first build, in processes of their own."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from graphrec.core.progress import Progress

# Each is a setting of `signals`, and takes about as long to compile as the other.
TRUST, OTHERS = "trust", "-trust"


@contextmanager
def compiling_meanwhile(progress: Progress) -> Iterator[None]:
    """The block ends once the kernels are in the cache. A build compiles any that are not."""
    nowhere, children = subprocess.DEVNULL, []
    with ExitStack() as running:
        for signals in (TRUST, OTHERS):
            command = [sys.executable, "-P", "-m", __name__, signals]
            child = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
            children.append(running.enter_context(child))
            running.callback(child.kill)
        yield
        if any(child.poll() is None for child in children):
            progress.note("Compiling kernels. Later runs reuse them.")
        for child in children:
            child.wait()


def compile_kernels(signals: str) -> None:
    """By using them, which gives each the types that it will meet."""
    from graphrec.core.workers import Workers
    from graphrec.loaders.demo_shop import generate_shop, with_brands
    from graphrec.loaders.sources import read_sources
    from graphrec.loaders.tables import facts_of
    from graphrec.methods.registry import fit, settings_for

    orders, catalogue = generate_shop()
    facts = facts_of(read_sources(orders, with_brands(catalogue)))
    settings = settings_for({"method": f"hybrid:signals={signals}"})
    fitted = fit(facts, settings, Workers(1), ratings=signals == OTHERS)
    fitted.extras()
    if signals == OTHERS:
        _compile_reasons()


def _compile_reasons() -> None:
    import numpy as np

    from graphrec.engine.path_groups import group_paths
    from graphrec.engine.ranking import NO_SUMS, shares_of

    items, indptr = np.empty(0, np.int32), np.zeros(1, np.int64)
    shares, places = shares_of(NO_SUMS, items.reshape(0, 0), items, np.empty(0, np.float32))
    group_paths(places, items, shares.shares, indptr, 0, 0)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # Neo4j's start takes longer, and goes first
    compile_kernels(sys.argv[1])
