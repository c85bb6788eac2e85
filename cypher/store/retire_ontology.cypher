MATCH (graph:Graphrec)
SET graph.ownOntology = true
WITH graph
MATCH (concept:Concept) WHERE concept.inOntology
SET concept.inOntology = false
WITH concept
MATCH (concept)-[below:SUBCLASS_OF]->()
DELETE below
