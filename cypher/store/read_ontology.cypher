MATCH (concept:Concept) WHERE coalesce(concept.inOntology = $inOntology, true)
RETURN concept.iri AS iri, concept.name AS name, concept.facet AS facet,
  COLLECT { MATCH (concept)-[:SUBCLASS_OF]->(above) RETURN above.iri ORDER BY above.iri } AS parents,
  concept.labels AS labels, coalesce(concept.always, false) AS always
