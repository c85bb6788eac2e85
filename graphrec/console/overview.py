"""The first page: what the shop holds, how good its build is, and what is going on."""

from graphrec.console.timeline import Timeline, timeline_of
from graphrec.console.trust import most_trusted
from graphrec.console.visit import Page, Visit, part
from graphrec.results import Status
from graphrec.store.summaries import daily_events

SHOWN = 6
# The chart reads no more edges than this, in a shop of any size.
MOST_EDGES = 500_000


def show(visit: Visit) -> Page:
    def status() -> Status:
        visit.require_database()
        return visit.shop.status()

    if visit.health.build is None:
        return Page("no_build", {"status": part(status)})
    build = visit.snapshot.build

    def timeline() -> Timeline | None:
        return timeline_of(daily_events(visit.database, MOST_EDGES))

    values = {
        "status": part(status),
        "build": build,
        "method": visit.snapshot.settings.method,
        "timeline": part(lambda: visit.kept("timeline", timeline, version=build.revision)),
        "trending": part(lambda: visit.listed(visit.shop.trending(SHOWN))),
        "trusted": part(lambda: most_trusted(visit, SHOWN)),
    }
    return Page("overview", values)
