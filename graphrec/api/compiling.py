"""Compiling the default method's kernels ahead of a first build, in a process of its own."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from graphrec.core.progress import Progress


@contextmanager
def compiling_meanwhile(progress: Progress) -> Iterator[None]:
    """The block ends once the kernels are in the cache. A build compiles any that are not."""
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as child:
        try:
            yield
            if child.poll() is None:
                progress.note("Compiling kernels. Later runs reuse them.")
                child.wait()
        finally:
            child.kill()


def compile_kernels() -> None:
    """By using them, which gives each the types that it will meet."""
    from graphrec.core.workers import Workers
    from graphrec.loaders.demo_shop import generate_shop, with_brands
    from graphrec.loaders.sources import read_sources
    from graphrec.loaders.tables import facts_of
    from graphrec.methods.registry import fit, settings_for

    orders, catalogue = generate_shop()
    facts = facts_of(read_sources(orders, with_brands(catalogue)))
    fit(facts, settings_for({}), Workers(1)).extras()


if __name__ == "__main__":
    compile_kernels()
