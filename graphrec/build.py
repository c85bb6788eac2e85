"""Facts into a build."""

import numpy as np

from graphrec.core.workers import Workers
from graphrec.errors import InputError
from graphrec.methods.registry import fit
from graphrec.results import BuildReport
from graphrec.settings import Settings
from graphrec.store.builds import save_build
from graphrec.store.current import read_revision
from graphrec.store.database import Database
from graphrec.store.facts import read_facts
from graphrec.updates.switch import switch

FEWEST_USERS = 10
NO_INTERACTIONS = "There are no interactions to build from."


def build(database: Database, settings: Settings, workers: Workers) -> BuildReport:
    revision = read_revision(database)
    facts = read_facts(database, workers)
    if not len(facts.events.users):
        raise InputError(f"{NO_INTERACTIONS} Run `graphrec load FILE` first.")
    model, make_exhibits = fit(facts, settings, workers)
    if np.count_nonzero(np.bincount(facts.pairs.users) > 1) < FEWEST_USERS:
        workers.progress.note(
            f"Fewer than {FEWEST_USERS} users have two items, so there is too little to learn "
            "from: lists will rest mostly on the items' descriptions and on popularity."
        )
    elif not len(model.graph.targets) and settings.trust and not len(model.links.kinds):
        workers.progress.note(
            "No user has cause to trust another, so there is too little to learn from: "
            "lists will be filled from popularity."
        )
    exhibits = make_exhibits()
    number = save_build(database, model, exhibits, settings, revision, workers)
    switch(database, number, revision, workers)
    return BuildReport(
        number,
        settings.method,
        len(exhibits.cluster_labels),
        len(model.graph.targets),
        exhibits.fitted,
    )
