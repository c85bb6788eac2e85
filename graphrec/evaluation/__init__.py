"""Comparisons, tuning, the papers' studies and their reports. Nothing here writes to the graph."""
