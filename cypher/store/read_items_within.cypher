UNWIND $iris AS iri
MATCH (top:Concept {iri: iri})<-[:SUBCLASS_OF*0..]-(concept) USING INDEX SEEK top:Concept(iri)
WITH DISTINCT concept
MATCH (concept)<-[:HAS]-(item:Item)
RETURN collect(item.key) AS keys
