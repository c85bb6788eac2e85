"""Looking into the stored graph, and acting while a build is written."""

from graphrec.core.keys import key_of
from graphrec.store import builds

BUILDS_PRESENT = """
CALL () {
  MATCH (node) RETURN CASE WHEN node:Build THEN node.number ELSE node.build END AS build
  UNION MATCH ()-[edge]->() RETURN edge.build AS build
}
RETURN collect(build) AS builds
"""


EVERYTHING = """
MATCH (node) WHERE NOT node:Tombstone RETURN properties(node) AS own
UNION ALL MATCH ()-[edge]->() RETURN properties(edge) AS own
"""


def traces(cypher, user):
    texts = [str(row["own"]) for row in cypher(EVERYTHING)]
    return [text for text in texts if repr(user) in text or str(key_of(user)) in text]


def after_writing_trust(monkeypatch, action):
    write_trust = builds._Writer.write_trust

    def then_act(*arguments):
        monkeypatch.setattr(builds._Writer, "write_trust", write_trust)
        write_trust(*arguments)
        action()

    monkeypatch.setattr(builds._Writer, "write_trust", then_act)
