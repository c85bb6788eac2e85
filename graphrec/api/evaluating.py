"""Comparisons, tuning and studies."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from graphrec.api.session import Session
from graphrec.core.arguments import PathLike
from graphrec.errors import InputError
from graphrec.evaluation.protocol import Protocol
from graphrec.settings import make_settings

if TYPE_CHECKING:
    from graphrec.evaluation.experiment import Evaluation, Experiment
    from graphrec.evaluation.report_data import Findings
    from graphrec.evaluation.tuning import Tuning
    from graphrec.loaders.reading import Source
    from graphrec.model.facts import Facts


class Evaluating(Session):
    def evaluate(
        self,
        interactions: Source | None = None,
        *,
        methods: Sequence[str] = (),
        lists: Sequence[PathLike] | Mapping[str, Source] = (),
        by: Sequence[str] = (),
        **protocol: Any,
    ) -> Evaluation:
        """Compare methods, all by default, and other tools' lists. The graph is left untouched.

        Args:
            interactions: A file or a DataFrame. By default, the graph's facts.
            methods: Their names, each perhaps as `name:key=value`.
            lists: Other tools' lists: files, or tables by name.
            by: Ways to group users or items, for a table of each.
            protocol: `items`, `trust`, `group_by`, `test`, `given_folds`, `split`, `test_share`,
                `folds`, `cut_off`, `split_seed`, `sample`, `min_rating`, `allow_repeats`, `n`,
                `metrics` and `concepts`, as in docs/evaluation.md; and how to read files, as for
                `load`.
        """
        from graphrec.evaluation.comparison import compare

        chosen = _protocol(interactions, **protocol)
        return compare(lambda: self._experiment(chosen), chosen, self._settings, methods, lists, by)

    def tune(
        self,
        interactions: Source | None = None,
        *,
        method: str | None = None,
        grid: Mapping[str, Sequence[Any]] | None = None,
        trials: int | None = None,
        metric: str = "recall",
        validation: Source | None = None,
        **protocol: Any,
    ) -> Tuning:
        """Search for the best settings of a method.

        Args:
            interactions: A file or a DataFrame. By default, the graph's facts.
            method: By default, that of the settings.
            grid: The values to try for each setting. By default, the method's own.
            trials: Try only so many random points of the grid.
            metric: What to optimise.
            validation: The rows to score on. By default, some are split off the training rows.
            protocol: What is held out and measured, as for `evaluate`.
        """
        from graphrec.evaluation.tuning import on_validation, tune

        chosen = _protocol(interactions, test=validation, metrics=[metric], **protocol)
        experiment = self._experiment(chosen)
        if validation is None:
            experiment = on_validation(experiment)
        method = method or make_settings(self._settings).method
        return tune(experiment, method, grid or {}, trials, metric)

    def study(self, name: str, interactions: Source | None = None, **protocol: Any) -> Findings:
        """Rerun one of the papers' experiments.

        Args:
            name: One of those in docs/evaluation.md.
            interactions: A file or a DataFrame. By default, the graph's facts.
            protocol: What is held out and measured, as for `evaluate`.
        """
        from graphrec.evaluation.studies import study_named

        return study_named(name)(self._experiment(_protocol(interactions, **protocol)))

    def _experiment(self, protocol: Protocol) -> Experiment:
        from graphrec.evaluation.experiment import Experiment
        from graphrec.evaluation.folds import make_folds
        from graphrec.store.facts import read_facts

        def stored_facts() -> Facts:
            database = self._connection.existing()
            if database and len((facts := read_facts(database, self._workers)).events.users):
                return facts
            raise InputError("No interactions are loaded. Name a file, or run `graphrec load`.")

        folds = make_folds(protocol, stored_facts)
        if protocol.reading:
            protocol.reading.note_skipped(self._workers.progress)
        return Experiment(folds, protocol, self._settings, self._workers)


def _protocol(interactions: Source | None, **options: Any) -> Protocol:
    from graphrec.loaders.reading import Reading

    reading = Reading.taken_from(options)
    return Protocol(interactions, reading=reading, **options)
