"""Events as they happen. Those that wait together share a commit."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from math import isnan
from typing import TYPE_CHECKING, Any, NamedTuple

from graphrec.api.session import Session
from graphrec.core.event_kinds import kind_weights
from graphrec.core.list_ids import as_list_id
from graphrec.errors import GraphrecError
from graphrec.loaders.report import LoadReport
from graphrec.results import FeedbackReport

if TYPE_CHECKING:
    from graphrec.snapshot.histories import Histories
    from graphrec.updates.event_batch import Interaction
    from graphrec.updates.feedback import FeedbackEvent
    from graphrec.updates.recording import Recorder


class _Sent(NamedTuple):
    """`load` stores interactions that turn out to need a whole load."""

    job: FeedbackEvent | list[Interaction]
    load: Callable[[], LoadReport] | None = None


class EventStream(Session):
    _recorder: Recorder | None = None
    _has_noted_lists = False

    def _note_bad_lists(self, given: Iterable[object]) -> None:
        """Only once, since a storefront may send one with every event."""
        for own in () if self._has_noted_lists else given:
            is_given = own != "" if isinstance(own, str) else own is not None
            if is_given and not as_list_id(own):
                self._has_noted_lists = True
                self._workers.progress.note(
                    "An event has a list_id that is not graphrec's. Such events are kept, and "
                    "count for no list."
                )
                return

    def _submit_events(
        self, job: FeedbackEvent | list[Interaction], load: Callable[[], LoadReport] | None = None
    ) -> Future[Any]:
        rows = len(job) if isinstance(job, list) else 1
        return self._writes.submit_grouped(self._record, _Sent(job, load), rows)

    def _record(self, sent: Sequence[_Sent]) -> list[FeedbackReport | LoadReport | Exception]:
        from graphrec.updates.recording import Recorder

        recorder = self._recorder = self._recorder or Recorder(self._updates)
        database = self._connection.loaded()
        try:
            outcome = recorder.record(database, [own.job for own in sent], may_defer=self._warm)
        except BaseException:
            self._expect_changes()  # the commit may have gone through
            raise
        if outcome.recorded:
            self._deriver.wake(database)
        if outcome.must_read or (outcome.recorded and not self._take(outcome.recorded)):
            self._await_changes()
        reports = list[FeedbackReport | LoadReport | Exception]()
        for (job, load), counts in zip(sent, outcome.results, strict=True):
            if isinstance(counts, Exception):
                reports.append(counts)
            elif not isinstance(job, list):
                report = FeedbackReport(**dict[str, Any](counts or ()))
                is_deferred = outcome.recorded and report.new_events
                reports.append(replace(report, credited_pairs=None) if is_deferred else report)
            elif counts is not None:
                reports.append(_load_report(job, counts, recorder.histories))
            else:
                assert load
                reports.append(_loaded(load))
        return reports


def _loaded(load: Callable[[], LoadReport]) -> LoadReport | GraphrecError:
    """Its fault is none of the other events'."""
    try:
        return load()
    except GraphrecError as fault:
        return fault


def _load_report(
    sent: Sequence[Interaction], counts: Counter[str], histories: Histories | None
) -> LoadReport:
    found = dict[str, Any](counts)
    if ratings := [event.rating for _, event in sent if not isnan(event.rating)]:
        found["rating_scale"] = min(ratings), max(ratings)
    found["kinds"] = kinds = dict(Counter(event.kind for _, event in sent if event.kind))
    if kinds and histories:
        weights = kind_weights({*kinds, *histories.stored.kinds}, histories.settings.event_weights)
        found["kind_weights"] = {kind: weights.get(kind, 1.0) for kind in kinds}
    return LoadReport(**found)
