MATCH (concept:Concept) WHERE NOT concept.inOntology AND NOT EXISTS { (concept)--() }
DELETE concept
