UNWIND $concepts AS row
MERGE (concept:Concept {iri: row.iri})
ON CREATE SET concept.name = row.name, concept.facet = row.facet, concept.labels = row.labels,
  concept.inOntology = $inOntology
