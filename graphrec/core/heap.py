"""Memory that has been freed, handed back to the system."""


def release_freed() -> None:
    """`malloc` keeps the holes that mid-sized arrays leave, which large arrays cannot use."""
    import pyarrow

    pyarrow.default_memory_pool().release_unused()
    pyarrow.system_memory_pool().release_unused()
