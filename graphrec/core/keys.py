"""Ids as numbers.

Arrays hold users and items in the order of their keys. A key depends on the id alone and
says nothing of its spelling, so neither row order nor spelling can sway a tie.
"""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from graphrec.core.sparse import Ints


def keys_of(ids: Iterable[str]) -> Ints:
    """Part of the stored format: a key is the id's 8-byte BLAKE2b digest, as a signed integer."""
    digests = (blake2b(id.encode(errors="surrogatepass"), digest_size=8).digest() for id in ids)
    return np.frombuffer(b"".join(digests), "<i8")


def key_of(id: str) -> int:
    return int(keys_of([id])[0])
