RETURN COUNT { ()-[:RATED]->() } + COUNT { ()-[:HOLDS]->() } AS count
