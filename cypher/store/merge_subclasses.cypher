UNWIND $concepts AS row
UNWIND row.parents AS iri
MATCH (concept:Concept {iri: row.iri}) USING INDEX SEEK concept:Concept(iri)
MATCH (parent:Concept {iri: iri}) USING INDEX SEEK parent:Concept(iri)
MERGE (concept)-[:SUBCLASS_OF]->(parent)
