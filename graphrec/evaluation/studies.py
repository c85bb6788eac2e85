"""The experiments of the two papers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from graphrec.engine.kmedoids import CANDIDATE_KS, draw_sample, find_medoids, silhouette
from graphrec.errors import InputError, UnknownIdError, check_choices
from graphrec.evaluation.algorithms import Answers, Runner
from graphrec.evaluation.experiment import Experiment
from graphrec.evaluation.groups import groups_of, items_within, usual_concepts
from graphrec.evaluation.metric_table import MetricTable
from graphrec.evaluation.report_data import Chart, Findings, Section, headline_metrics
from graphrec.evaluation.report_summary import best_of, best_within
from graphrec.methods.clustering import describe_items
from graphrec.methods.registry import admitted
from graphrec.model.facts import Facts
from graphrec.model.model import Model
from graphrec.settings import Settings
from graphrec.signals.ranker import Ranker
from graphrec.signals.trust import Trust

# ATSRS reports Eq 16 to 18.
PAPER_METRICS = ("pooled_recall", "pooled_precision", "coverage")
ATSRS_RIVALS = ("atsrs", "cfrs", "s-cfrs", "t-cfrs")
STUBCF_RIVALS = ("stubcf", "subcf", "tubcf", "k-ubcf", "ubcf", "ucmf")
GARMENTS = ("coats", "sweaters", "sweatpants", "shoes")
SEARCHED_USERS = 1000


def baselines(experiment: Experiment) -> Section:
    table = _named(experiment, {name: name for name in (*ATSRS_RIVALS, "popular")})
    text = "ATSRS beside the paper's three rivals, and beside popularity."
    charts = [Chart("bars", "method", _drawn(experiment))]
    return Section("Baselines", text, table, charts, best_of(table, _headline(experiment)))


def ablations(experiment: Experiment) -> Section:
    variants = {
        "atsrs": "atsrs",
        "no semantics": "atsrs:semantics=false",
        "no trust": "atsrs:trust=false",
        "no trust, but CF (s-cfrs)": "s-cfrs",
        "no ants": "atsrs:search=direct",
        "ants without pruning": "atsrs:prune=false",
        "exact search": "atsrs:search=exact",
        "no indirect trust": "atsrs:indirect=none",
        "indirect trust at full weight": "atsrs:indirect_weight=1",
    }
    text = "ATSRS with one part taken out or changed. With no TRUSTS edges, lists are best-sellers."
    charts = [Chart("bars", "method", _drawn(experiment))]
    table = _named(experiment, variants)
    return Section("Ablations", text, table, charts, best_of(table, _headline(experiment)))


def noise(experiment: Experiment) -> Section:
    tables = []
    for share in (0, 0.1, 0.2, 0.3, 0.4):
        seed = experiment.protocol.split_seed
        folds = [f._replace(train=_disturbed(f.train, share, seed)) for f in experiment.folds]
        table = _named(replace(experiment, folds=folds), {name: name for name in ATSRS_RIVALS})
        table.insert(0, "noise", float(share))
        tables.append(table)
    text = "That share of training events is given a random item and another event's rating."
    charts = [Chart("lines", "noise", _drawn(experiment), "method")]
    table = pd.concat(tables, ignore_index=True)
    summary = best_within(table, _headline(experiment), "noise", "shares of noise")
    return Section("Noise", text, table, charts, summary)


def _disturbed(facts: Facts, share: float, seed: int) -> Facts:
    users, items, ratings, at, _ = facts.events
    ordered = facts.keeping(np.lexsort((ratings, at, items, users)))
    events, random = ordered.events, np.random.default_rng(seed)
    hit = random.random(len(users)) < share
    strays = random.integers(len(facts.item_keys), size=len(hit), dtype=np.int32)
    ratings = np.where(hit, random.permutation(events.ratings), events.ratings)
    events = events._replace(items=np.where(hit, strays, events.items), ratings=ratings)
    return replace(ordered, events=events)


def garments(experiment: Experiment) -> Section:
    protocol, train = experiment.protocol, experiment.folds[0].train
    concepts = protocol.concepts or _usual_garments(train)
    card = MetricTable(experiment.folds, protocol, _metrics(experiment))
    with experiment.workers.progress.task("Evaluating", len(experiment.folds) * 5) as advance:
        for fold, name in product(experiment.folds, (*ATSRS_RIVALS, "popular")):
            runner, chosen = (
                Runner(fold, experiment.workers),
                groups_of(fold, concepts, ["concept"]),
            )
            for concept, rows in zip(concepts, list(chosen.values())[2:], strict=True):
                within = items_within(fold.train, concept)
                lists = runner.lists(experiment.method(name), protocol.n, within)
                card.add(name, fold, {concept: rows}, Answers(lists))
            advance(1)
    table = _untimed(card.tables()[0]).rename(columns={"group": "concept"})
    if not len(table):
        raise InputError(f"The test set has no item of {', '.join(concepts)}.")
    text = "Lists within one concept, scored on the held-out items of that concept."
    charts = [Chart("bars", "concept", _drawn(experiment), "method")]
    summary = best_within(table, _headline(experiment), "concept", "concepts")
    return Section("Garment types", text, table, charts, summary)


def _usual_garments(facts: Facts) -> Sequence[str]:
    """The paper's four where the shop has them, and else its own best-selling kinds."""
    try:
        if all(items_within(facts, name).any() for name in GARMENTS):
            return GARMENTS
    except UnknownIdError:
        pass
    if usual := usual_concepts(facts):
        return usual
    raise InputError("This study needs concepts. Give a catalogue.")


def silhouettes(experiment: Experiment) -> Section:
    settings = experiment.method("atsrs")
    facts = admitted(experiment.folds[0].train, settings)
    buyers = facts.given.transposed(len(facts.item_keys))
    sample = draw_sample(describe_items(facts, settings, buyers), buyers, settings.seed)
    medoids = {len(m): m for m in (find_medoids(sample, k, settings.seed) for k in CANDIDATE_KS)}
    table = _sweep(experiment, ["atsrs"], ["recall"], clusters=list(medoids)).drop(columns="method")
    table.insert(1, "silhouette", [silhouette(sample, found) for found in medoids.values()])
    text = f"The mean silhouette of {len(sample.items):,} items, and what k does to lists."
    charts = [Chart("lines", "clusters", ["silhouette", "recall"])]
    return Section("Silhouette over k", text, table, charts, best_of(table, "recall", ["clusters"]))


def path_strength(model: Model, settings: Settings) -> float:
    """The total strength of a sample of users' neighbourhoods in their own clusters."""
    ranker = Ranker(model, settings.model_copy(update={"indirect": "none"}))
    (trust,) = (signal for signal in ranker.signals if isinstance(signal, Trust))
    queries = ranker.queries(model.user_keys[:SEARCHED_USERS].copy())
    return float(trust.neighbours(model, queries).found.strengths.sum())


def convergence(experiment: Experiment) -> Section:
    model, _ = Runner(experiment.folds[0], experiment.workers).model(experiment.method("atsrs"))
    if not (exact := path_strength(model, experiment.method("atsrs", search="exact"))):
        raise InputError("There is no trust for ants to search: no two users share an item.")
    rows = []
    for prune, count in product((True, False), (0, 1, 2, 3, 5, 10, 20, 30)):
        ants = (
            {"prune": prune, "iterations": count, "patience": count}
            if count
            else {"search": "direct"}
        )
        share = path_strength(model, experiment.method("atsrs", **ants)) / exact
        rows.append(("pruned" if prune else "as published", count, share))
    table = pd.DataFrame(rows, columns=["ants", "iterations", "share_of_exact"])
    text = "Total path strength against exact search. At 0, direct neighbours alone."
    charts = [Chart("lines", "iterations", ["share_of_exact"], "ants")]
    last = table[table["iterations"] == table["iterations"].max()]
    summary = best_of(last, "share_of_exact", ["ants", "iterations"])
    return Section("Ant convergence", text, table, charts, summary)


def ant_grid(experiment: Experiment) -> Section:
    grid = {
        "alpha": (0.5, 1, 5),
        "beta": (0.5, 2, 5),
        "rho": (0.1, 0.5, 0.9),
        "ants": (10, 50, 100),
    }
    table = _sweep(experiment, ["atsrs"], ["recall"], prune=(False, True), **grid)
    text = "The paper's ranges. Each plot averages over the other three settings."
    charts = [Chart("lines", key, ["recall"], "prune") for key in grid]
    summary = best_of(table, "recall", ["prune", *grid])
    return Section("The ants' settings", text, table.drop(columns="method"), charts, summary)


def run_time(experiment: Experiment) -> Section:
    fold, n, rows = experiment.folds[0], experiment.protocol.n, []
    tested = len(np.unique(fold.test.users))
    for name in ATSRS_RIVALS:
        # The first run also loads the kernels.
        for _ in range(2):
            answers = Runner(fold, experiment.workers).answer(experiment.method(name), n)
        rows.append(
            (name, answers.fit_seconds, answers.rank_seconds, answers.rank_seconds / tested * 1000)
        )
    table = pd.DataFrame(rows, columns=["method", "fit_seconds", "rank_seconds", "ms_per_user"])
    text = (
        f"Computation in memory on {experiment.workers.count} threads, for {tested:,} users' lists."
    )
    charts = [Chart("bars", "method", ["fit_seconds", "ms_per_user"])]
    return Section("Run time", text, table, charts, best_of(table, "ms_per_user"))


def _stubcf_sweep(key: str, values: Sequence[float], methods: Sequence[str], text: str) -> Study:
    def study(experiment: Experiment) -> Section:
        metrics = experiment.protocol.metrics or ["mae" if experiment.is_rated else "recall"]
        table = _sweep(experiment, methods, metrics, **{key: values})
        charts = [Chart("lines", key, headline_metrics(metrics), "method")]
        summary = best_of(table, headline_metrics(metrics)[0], ["method", key])
        return Section(f"STUBCF over {key}", text, table, charts, summary)

    return study


def _sweep(
    experiment: Experiment, methods: Sequence[str], metrics: Sequence[str], **grid: Sequence[Any]
) -> pd.DataFrame:
    points = [
        dict(zip([*grid, "method"], point, strict=True))
        for point in product(*grid.values(), methods)
    ]
    trials = {str(n): experiment.method(point["method"], **point) for n, point in enumerate(points)}
    scores = _untimed(experiment.compare(trials, metrics=metrics).main)
    scores = scores.drop(columns=scores.filter(["group", "method", "users", "rated_users"]).columns)
    scores = scores.reset_index(drop=True)
    return pd.concat([pd.DataFrame(points), scores], axis=1)


def _named(experiment: Experiment, specs: Mapping[str, str]) -> pd.DataFrame:
    methods = {name: experiment.method(spec) for name, spec in specs.items()}
    return _untimed(experiment.compare(methods, metrics=_metrics(experiment)).main).drop(
        columns="group"
    )


def _metrics(experiment: Experiment) -> list[str]:
    return experiment.check_metrics(experiment.protocol.metrics or ("recall", *PAPER_METRICS))


def _headline(experiment: Experiment) -> str:
    return headline_metrics(_drawn(experiment))[0]


def _drawn(experiment: Experiment) -> Sequence[str]:
    return experiment.protocol.metrics or PAPER_METRICS


def _untimed(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=["fit_seconds", "rank_seconds"])


Study = Callable[[Experiment], Section]

STUDIES: dict[str, Study] = {
    "baselines": baselines,
    "ablations": ablations,
    "noise": noise,
    "garments": garments,
    "silhouette": silhouettes,
    "convergence": convergence,
    "ant-grid": ant_grid,
    "run-time": run_time,
    "mu": _stubcf_sweep(
        "mu",
        [n / 10 for n in range(11)],
        ["stubcf"],
        "0 is the social tie alone, and 1 is trust alone.",
    ),
    "clusters": _stubcf_sweep(
        "clusters", (1, 2, 4, 6, 8, 10, 15, 20), STUBCF_RIVALS, "The number of user clusters."
    ),
    "neighbours": _stubcf_sweep(
        "neighbours", (5, 10, 20, 30, 40, 50), STUBCF_RIVALS[:-1], "How many neighbours have a say."
    ),
}


def study_named(name: str) -> Callable[[Experiment], Findings]:
    check_choices("study", [name], STUDIES)

    def run(experiment: Experiment) -> Findings:
        section = STUDIES[name](experiment)
        return Findings(f"Study: {name}", experiment.notes(), [section])

    return run
