"""The trust graph and the ants that search it (ATSRS)."""
