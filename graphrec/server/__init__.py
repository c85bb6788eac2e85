"""The managed local Neo4j: installed once per user, and run once per home."""

from graphrec.server.address import Address
from graphrec.server.home import Home

__all__ = ["Address", "Home"]
