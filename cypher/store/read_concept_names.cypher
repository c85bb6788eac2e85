MATCH (concept:Concept)
UNWIND concept.labels + concept.name AS name
RETURN collect(name) AS names
