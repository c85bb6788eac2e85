// `$concepts` holds each item's as places in `$iris`.
WITH COLLECT {
  UNWIND $iris AS iri
  OPTIONAL MATCH (concept:Concept {iri: iri}) USING INDEX SEEK concept:Concept(iri) RETURN concept
} AS concepts
UNWIND range(0, size($keys) - 1) AS row
MERGE (item:Item {key: $keys[row]})
ON CREATE SET item.id = $ids[row]
SET item.listedAt = CASE
  WHEN $attributes[row].inCatalogue AND NOT coalesce(item.inCatalogue, false)
  THEN datetime({epochMillis: $now}) ELSE item.listedAt
END
SET item += $attributes[row]
SET item.inCatalogue = coalesce(item.inCatalogue, false),
  item.available = item.withheldAs IS NULL AND item.withdrawnByHand IS NULL,
  item.revision = $revision, item.factRevision = null
FOREACH (concept IN [place IN $concepts[row] WHERE concepts[place] IS NOT NULL | concepts[place]] |
  CREATE (item)-[:HAS]->(concept)
)
