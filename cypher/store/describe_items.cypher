UNWIND range(0, size($keys) - 1) AS row
MERGE (item:Item {key: $keys[row]})
ON CREATE SET item.id = $ids[row]
SET item += $attributes[row], item.inCatalogue = true,
  item.revision = $revision, item.factRevision = null
WITH item, row
UNWIND $concepts[row] AS iri
MATCH (concept:Concept {iri: iri}) USING INDEX SEEK concept:Concept(iri)
CREATE (item)-[:HAS]->(concept)
