MATCH (build:Build {number: $build}) USING INDEX SEEK build:Build(number)
SET build.trustEdges = COUNT { ()-[edge:TRUSTS {build: $build}]->() }
