UNWIND range(0, size($keys) - 1) AS row
MATCH (item:Item {key: $keys[row]}) USING INDEX item:Item(key)
UNWIND $concepts[row] AS iri
MATCH (concept:Concept {iri: iri}) USING INDEX concept:Concept(iri)
CREATE (item)-[:HAS]->(concept)
