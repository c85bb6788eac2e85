"""Ontologies as concepts, and the concepts that a catalogue's items have. No database."""
