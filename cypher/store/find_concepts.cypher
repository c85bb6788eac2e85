// The concepts that a word may mean. `$step` is its last step, were it a path.
MATCH (concept:Concept)
WHERE concept.iri = $text
  OR any(label IN concept.labels + concept.name WHERE toLower(label) = toLower($text))
  OR concept.name CONTAINS ' > ' AND toLower(concept.name) CONTAINS toLower($step)
RETURN concept.iri AS iri, concept.name AS name, concept.labels AS labels
