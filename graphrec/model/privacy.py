"""What keeps a list from telling on one customer."""

# Under `hybrid`, no step through customers starts at an item that fewer others have.
LEAST_OTHERS = 3
# With so many holders, each of them has enough others.
ENOUGH_HOLDERS = LEAST_OTHERS + 1
