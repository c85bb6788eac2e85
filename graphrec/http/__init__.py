"""The HTTP service: a thin face on the Python API."""
