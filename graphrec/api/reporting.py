"""What placements have sold."""

from graphrec.api.session import Session
from graphrec.results import Report


class Reporting(Session):
    def report(self) -> Report:
        """Lists, clicks, purchases and revenue by placement and variant, and how those compare.

        Other processes' lists of the last two seconds may be missing. See docs/lists.md.
        """
        from graphrec.outcomes.attribution import Attribution
        from graphrec.outcomes.report import make_report
        from graphrec.settings import make_settings, request_settings
        from graphrec.store.current import find_build
        from graphrec.store.list_counts import read_list_counts, read_listed_pairs

        if (database := self._connection.existing()) is None:
            return Report()
        self._list_counter.store()
        if build := find_build(database):
            settings = request_settings(build.settings, self._settings)
        else:
            settings = make_settings(self._settings)
        attribution = Attribution(settings.event_weights)
        pairs = read_listed_pairs(database)
        outcomes = [outcome for events in pairs for outcome in attribution.outcomes(events)]
        return make_report(read_list_counts(database), outcomes)
