"""Small ontologies as files."""

PREFIXES = """
@prefix : <https://shop.example/terms#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def turtle(folder, text, name="own.ttl"):
    (path := folder / name).write_text(PREFIXES + text)
    return path
