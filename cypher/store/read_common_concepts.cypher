// The concepts that most items have, and those above them.
MATCH (concept:Concept)
WITH concept, COUNT { (concept)<-[:HAS]-() } AS items WHERE items > 0
WITH concept ORDER BY items DESC, concept.name LIMIT $limit
MATCH (concept)-[:SUBCLASS_OF*0..]->(above)
RETURN DISTINCT above.name AS name ORDER BY name
