"""The builds that the service starts by itself: on a schedule, and after a user is forgotten."""

import logging
import threading
from datetime import UTC, datetime

from graphrec.errors import GraphrecError
from graphrec.recommender import Recommender
from graphrec.results import Status

LOOK_SECONDS = 60
# Between builds, unless the schedule is quicker. Many erasures then share one build.
REST_SECONDS = 540
log = logging.getLogger("graphrec")


def start_rebuilds(
    shop: Recommender, period: int | None, stopped: threading.Event
) -> threading.Thread:
    """`period` is in seconds. Without one, only `forget` leads to a build."""
    arguments = shop, period, stopped
    thread = threading.Thread(
        target=_keep_up, args=arguments, name="graphrec rebuilds", daemon=True
    )
    thread.start()
    return thread


def is_due(status: Status, period: int | None) -> bool:
    if status.forgotten_users:
        return True
    if period is None:
        return False
    if status.built_at is None:
        return status.interactions > 0
    age = datetime.now(UTC) - datetime.fromisoformat(status.built_at)
    return status.drift > 0 and age.total_seconds() >= period


def _keep_up(shop: Recommender, period: int | None, stopped: threading.Event) -> None:
    look = min(period / 4, LOOK_SECONDS) if period else LOOK_SECONDS
    rest = min(period, REST_SECONDS) if period else REST_SECONDS
    pause = look
    while not stopped.wait(pause):
        pause = look
        try:
            if is_due(shop.status(), period):
                pause = rest
                log.info("Build %d now serves.", shop.rebuild().build)
        except Exception as error:  # whatever it is, the schedule must outlive it
            pause = rest
            if not stopped.is_set():
                log.warning(
                    "The rebuild failed: %s", error, exc_info=not isinstance(error, GraphrecError)
                )
