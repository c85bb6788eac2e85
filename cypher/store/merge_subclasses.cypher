UNWIND $concepts AS row
UNWIND row.parents AS iri
MATCH (concept:Concept {iri: row.iri})
MATCH (parent:Concept {iri: iri})
MERGE (concept)-[:SUBCLASS_OF]->(parent)
