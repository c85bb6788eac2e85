"""The online phase: requests answered from the current build."""
