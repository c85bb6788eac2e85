// The concepts that a word may mean, each with how well it fits: lower is better.
MATCH (concept:Concept)
WITH concept, CASE
  WHEN concept.iri = $text THEN 0
  WHEN toLower(concept.name) = toLower($text) THEN CASE WHEN concept.inOntology THEN 1 ELSE 3 END
  WHEN any(label IN concept.labels WHERE toLower(label) = toLower($text)) THEN 2
END AS fit
WHERE fit IS NOT NULL
RETURN concept.iri AS iri, fit ORDER BY fit
