"""The parts of `Recommender`. A call imports what it needs, which keeps short commands quick."""
