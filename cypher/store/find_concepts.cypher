// The concepts that a word may mean.
MATCH (concept:Concept)
WHERE concept.iri = $text
  OR any(label IN concept.labels + concept.name WHERE toLower(label) = toLower($text))
RETURN concept.iri AS iri, concept.name AS name, concept.labels AS labels
