"""The only code that talks to Neo4j: arrays to Cypher and back."""
