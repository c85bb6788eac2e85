"""Changes that count at once: facts, feedback and removals, applied to the build that serves."""
