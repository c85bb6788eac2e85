UNWIND $iris AS iri
MATCH (:Concept {iri: iri})<-[:SUBCLASS_OF*0..]-(concept)
WITH DISTINCT concept
MATCH (concept)<-[:HAS]-(item:Item)
RETURN collect(item.key) AS keys
