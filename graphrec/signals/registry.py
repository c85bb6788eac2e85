"""The signals, by the names under which builds store them."""

from graphrec.signals.base import Signal
from graphrec.signals.baselines import Frequency, Transitions
from graphrec.signals.diffusion import Diffusion
from graphrec.signals.ease import Ease
from graphrec.signals.links import Links
from graphrec.signals.popularity import Popularity
from graphrec.signals.repeats import Repeats
from graphrec.signals.sequence import Next, Previous
from graphrec.signals.trails import Trails
from graphrec.signals.trust import ClusterTrust, PlainTrust, Trust

# What `hybrid` adds up, unless the setting `signals` says otherwise.
HYBRID: tuple[type[Signal], ...] = (
    Links,
    Ease,
    Diffusion,
    Next,
    Previous,
    Trust,
    Repeats,
    Popularity,
)
OTHERS: tuple[type[Signal], ...] = (Trails, PlainTrust, ClusterTrust, Transitions, Frequency)
SIGNALS = {signal.name: signal for signal in HYBRID + OTHERS}
