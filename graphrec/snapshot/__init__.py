"""The current build at one revision, through Cypher or in memory."""
