MATCH (concept:Concept)
WHERE NOT concept.inOntology AND NOT EXISTS { (concept)<-[:SUBCLASS_OF*0..]-()<-[:HAS]-() }
DETACH DELETE concept
