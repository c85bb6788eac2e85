MATCH (concept:Concept)
RETURN collect(concept.name) AS names
