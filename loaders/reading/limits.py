"""The most that a table may hold, so that a small file cannot take all the memory."""

from graphrec.errors import InputError

LONGEST_CELL = 2**24  # characters
LONGEST_LINE = 2**26  # bytes of a text table, enough for the longest cell in any script
LONGEST_LITERAL = 2**20  # characters; Python's parser needs hundreds of bytes for each
DEEPEST = 100
MOST_SHEET_ROWS = 2**20  # as in Excel
MOST_SHEET_CELLS = 50_000_000
ALWAYS_UNPACKED = 2**28  # bytes
MOST_UNPACKED = 2**33
MOST_GROWTH = 200

TOO_LONG = f"has over {LONGEST_CELL:,} characters, the limit for a cell. Shorten it."
TOO_DEEP = f"is nested over {DEEPEST} levels deep, which is the limit. Flatten it."


def check_growth(source: str, packed: int, unpacked: int) -> None:
    limit = min(MOST_UNPACKED, max(ALWAYS_UNPACKED, MOST_GROWTH * packed))
    if unpacked > limit:
        raise InputError(
            f"{source} unpacks to over {limit / 2**20:,.0f} MiB, the limit for a file of its size. "
            "Split it, or give it as uncompressed CSV."
        )


def too_deep(value: object) -> bool:
    """Level by level, as recursion would overflow on the very values that this looks for."""
    level = [value]
    for _ in range(DEEPEST + 1):
        nests = [member for member in level if isinstance(member, dict | list | tuple)]
        if not nests:
            return False
        level = [m for nest in nests for m in (nest.values() if isinstance(nest, dict) else nest)]
    return True
