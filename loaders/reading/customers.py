"""Whose a row is: a customer's, or a guest's."""

# The user id of a guest's row.
GUEST = ""
