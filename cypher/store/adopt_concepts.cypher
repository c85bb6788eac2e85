UNWIND $concepts AS row
MATCH (concept:Concept {iri: row.iri}) USING INDEX SEEK concept:Concept(iri)
SET concept += {name: row.name, facet: row.facet, labels: row.labels, always: row.always},
  concept.inOntology = true
