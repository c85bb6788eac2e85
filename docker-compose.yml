# Neo4j with Graph Data Science in a container, in place of the server that graphrec manages.
# See docs/database.md.
services:
  neo4j:
    image: neo4j:5.26
    ports:
      - "127.0.0.1:7474:7474" # Browser
      - "127.0.0.1:7687:7687" # Bolt
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set it to a password of 8 or more characters, with no slash}"
      NEO4J_PLUGINS: '["graph-data-science"]'
      NEO4J_dbms_security_procedures_unrestricted: gds.*
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: ${GRAPHREC_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${GRAPHREC_PAGE_CACHE:-1g}
      # Otherwise transaction logs grow 1 GB a rebuild.
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    volumes:
      - neo4j-data:/data

volumes:
  neo4j-data:
