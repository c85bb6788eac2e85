"""graphrec beside its peers, in one run. Prints Markdown tables.

uv run --group peers python benchmarks/run.py DATA_FOLDER [PART ...]
"""

import sys
from functools import partial
from pathlib import Path

import changes
import cold_starts
import commands
import events
import first_runs
import in_memory
import ratings
import rebuilds
import replay
import scale
import storefront
import sweep
import workers
from datasets import DATASETS

PARTS = {
    **{name: partial(commands.run, name) for name in DATASETS},
    **{f"{name}-in-memory": partial(in_memory.run, name) for name in DATASETS},
    "ratings": ratings.run,
    "replay": replay.run,
    "storefront": storefront.run,
    **{f"{name}-changes": partial(changes.run, name) for name in DATASETS},
    **{f"{name}-rebuild": partial(rebuilds.run, name) for name in DATASETS},
    **{f"{name}-events": partial(events.run, name) for name in DATASETS},
    **{f"{name}-workers": partial(workers.run, name) for name in DATASETS},
    "million-events": partial(events.run, "clothing", memory=True),
    "scale": scale.run,
    "largest": scale.run_largest,
    "sweep": sweep.run,
    "cold-starts": cold_starts.run,
    "first-load": first_runs.run_load,
    "first-demo": first_runs.run_demo,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        raise SystemExit(f"{__doc__}\nThe parts are: {', '.join(PARTS)}.")
    for part in sys.argv[2:] or PARTS:
        PARTS[part](Path(sys.argv[1]))
