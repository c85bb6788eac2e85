"""The clothing ontology. Data only: this file lets the package find the folder."""
