"""The signals that a score adds up. Each is one file: see `base.Signal`."""
