// The server keeps these counts, so no edge is read.
CALL () { MATCH ()-[edge:FOLLOWS]->() RETURN count(edge) AS follows }
CALL () { MATCH ()-[edge:GAVE|CREDITED]->() RETURN count(edge) AS feedback }
RETURN follows, feedback
