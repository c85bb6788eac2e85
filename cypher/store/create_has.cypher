UNWIND range(0, size($keys) - 1) AS row
MATCH (item:Item {key: $keys[row]})
UNWIND $concepts[row] AS iri
MATCH (concept:Concept {iri: iri})
CREATE (item)-[:HAS]->(concept)
