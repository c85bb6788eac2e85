RETURN EXISTS { MATCH (build:Build) WHERE build.number < $build } AS found
