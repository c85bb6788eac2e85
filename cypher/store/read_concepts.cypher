MATCH (concept:Concept)
RETURN concept.iri AS iri, concept.name AS name, concept.facet AS facet,
  concept.labels AS labels,
  COLLECT { MATCH (concept)-[:SUBCLASS_OF]->(parent) RETURN parent.iri } AS parents,
  COLLECT { MATCH (concept)<-[:HAS]-(item) WHERE item.key IS NOT NULL RETURN item.key } AS items
