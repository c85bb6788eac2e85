UNWIND $concepts AS row
UNWIND row.parents AS iri
MATCH (concept:Concept {iri: row.iri}) USING INDEX concept:Concept(iri)
MATCH (parent:Concept {iri: iri}) USING INDEX parent:Concept(iri)
MERGE (concept)-[:SUBCLASS_OF]->(parent)
