"""Ids as numbers.

Arrays hold users and items in the order of their keys. A key depends on the id alone and
says nothing of its spelling, so neither row order nor spelling can sway a tie.
"""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from graphrec.core.sparse import Ints


def keys_of(ids: Iterable[str]) -> Ints:
    return np.frombuffer(b"".join(map(_digest, ids)), "<i8")


def key_of(id: str) -> int:
    return int.from_bytes(_digest(id), "little", signed=True)


def _digest(id: str) -> bytes:
    """Part of the stored format: a key is the id's 8-byte BLAKE2b digest, as a signed integer."""
    return blake2b(id.encode(errors="surrogatepass"), digest_size=8).digest()
