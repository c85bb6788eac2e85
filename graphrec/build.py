"""Facts into a build: fit it, score it, write it beside the one that serves, and switch."""

import json
from contextlib import nullcontext, suppress
from dataclasses import asdict
from math import hypot

import numpy as np

from graphrec.core.workers import Workers
from graphrec.errors import GraphrecError, InputError
from graphrec.methods.registry import fit, held_out_score, settings_for
from graphrec.model.facts import Facts
from graphrec.model.model import Model
from graphrec.model.specs import HOLDERS, WEIGHTING
from graphrec.model.weighting import EventWeighting
from graphrec.results import BuildReport, HeldOutScore
from graphrec.server import Home
from graphrec.settings import Settings
from graphrec.snapshot.handover import Handover
from graphrec.store.builds import save_build
from graphrec.store.current import Build, find_build, note_problem, read_revision, retire
from graphrec.store.database import Database
from graphrec.store.facts import read_facts
from graphrec.store.stock import read_unlisted
from graphrec.updates.cleanup import clean_up, clean_up_after
from graphrec.updates.switch import OvertakenError, switch

FEWEST_USERS = 10
NO_INTERACTIONS = "There are no interactions to build from."
# A build is far worse if its recall is below this share of the last one's, by more than chance.
WORST_SHARE, MIN_Z = 0.5, 3
# Only a catalogue's items are offered where they make more than this share of the interactions.
LISTED_SHARE = 0.5


def build(
    database: Database,
    settings: Settings,
    workers: Workers,
    unless_worse: bool = False,
    handover: Handover | None = None,
    home: Home | None = None,
) -> BuildReport:
    """If a build like the one that serves fails, or is refused, the graph keeps a note of why."""
    serving = find_build(database)
    try:
        return _build(database, settings, workers, serving, unless_worse, handover, home)
    except OvertakenError:
        raise
    except Exception as error:
        if unless_worse or (serving and json.loads(_stored(settings)) == serving.settings):
            with suppress(GraphrecError):  # the first fault is the one to report
                note_problem(database, str(error) or type(error).__name__)
        raise


def derive_again(database: Database, old: Build, workers: Workers) -> None:
    """Replace a build of an older format with one from the same settings."""
    workers.progress.note("This graph's build is from an older graphrec. Building it again, once.")
    known = {key: value for key, value in old.settings.items() if key in Settings.model_fields}
    try:
        with suppress(OvertakenError):
            _build(database, settings_for(known), workers, None, False, None, None)
    except InputError as error:  # the facts must stay within reach all the same
        retire(database, old.number)
        note_problem(database, str(error))
        workers.progress.note(f"That failed: {error}")


def _build(
    database: Database,
    settings: Settings,
    workers: Workers,
    serving: Build | None,
    unless_worse: bool,
    handover: Handover | None,
    home: Home | None,
) -> BuildReport:
    revision = read_revision(database)
    facts = read_facts(database, workers)
    if not len(facts.events.users):
        raise InputError(f"{NO_INTERACTIONS} Run `graphrec load FILE` first.")
    fitted = fit(facts, settings, workers)
    model, previous = fitted.model, serving and serving.held_out
    score = held_out_score(facts, fitted, settings, workers)
    if unless_worse and score and previous and _is_far_worse(score, previous):
        raise InputError(
            f"The new build was refused: its held-out recall is {score.recall:g}, and the serving "
            f"build's was {previous.recall:g}. Check what was loaded since. To take it all the "
            "same, run `graphrec build`."
        )
    _warn_of_little_data(facts, model, settings, workers)
    weighting = model.has(WEIGHTING) and EventWeighting.from_table(model.table(WEIGHTING))
    properties = {
        "method": settings.method,
        "settings": _stored(settings),
        "fitted": json.dumps(fitted.fitted),
        "heldOut": score and json.dumps(asdict(score)),
        "revision": revision,
        # A build with a cut-off time is a record of the past.
        "live": bool(weighting) and not settings.until,
        "likedFrom": weighting.scale.middle if weighting else None,
        "listedOnly": _is_mostly_listed(facts, database),
    }
    extras = fitted.extras()
    clean_up(database, home, workers)  # so that the graph never holds three builds
    number = save_build(database, model, extras, sorted(set(facts.kinds)), properties, workers)
    with handover.offering(database, number, model) if handover else nullcontext():
        switch(database, number, revision, workers)
    clean_up_after(database, number, home, workers)
    clusters, edges = len(extras.cluster_labels), len(model.graph.targets)
    return BuildReport(number, settings.method, clusters, edges, fitted.fitted, score, previous)


def _stored(settings: Settings) -> str:
    return settings.model_dump_json(exclude={"threads", "scheduler"})


def _is_far_worse(score: HeldOutScore, previous: HeldOutScore) -> bool:
    is_sure = previous.recall - score.recall > MIN_Z * hypot(score.error, previous.error)
    return is_sure and score.recall < WORST_SHARE * previous.recall


def _is_mostly_listed(facts: Facts, database: Database) -> bool:
    is_listed = ~np.isin(facts.item_keys, read_unlisted(database))
    return bool(is_listed[facts.without_bots.pairs.items].mean() > LISTED_SHARE)


def _warn_of_little_data(facts: Facts, model: Model, settings: Settings, workers: Workers) -> None:
    if np.count_nonzero(facts.given.lengths > 1) < FEWEST_USERS:
        workers.progress.note(
            f"Fewer than {FEWEST_USERS} users have two items, so there is too little to learn "
            "from: lists will rest mostly on the items' descriptions and on popularity."
        )
    elif not len(model.graph.targets) and settings.trust and not model.has(HOLDERS):
        workers.progress.note(
            "No user has cause to trust another, so there is too little to learn from: "
            "lists will be filled from popularity."
        )
