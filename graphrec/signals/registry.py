"""The signals, by the names under which builds store them."""

from graphrec.signals.base import Signal
from graphrec.signals.ease import Ease
from graphrec.signals.links import Links
from graphrec.signals.popularity import Popularity
from graphrec.signals.repeats import Repeats
from graphrec.signals.trust import ClusterTrust, PlainTrust, Trust

# What `hybrid` adds up, unless the setting `signals` says otherwise.
HYBRID: tuple[type[Signal], ...] = (Links, Ease, Trust, Repeats, Popularity)
OF_PAPERS: tuple[type[Signal], ...] = (PlainTrust, ClusterTrust)
SIGNALS = {signal.name: signal for signal in HYBRID + OF_PAPERS}
