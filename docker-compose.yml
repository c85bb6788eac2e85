# Neo4j with Graph Data Science, and under the profile `serve`, the service. See docs/deployment.md.
services:
  neo4j:
    image: neo4j:5.26.30
    restart: unless-stopped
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
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--no-proxy", "--output-document=/dev/null", "http://127.0.0.1:7474"]
      interval: 10s
      timeout: 5s
      start_period: 10m # recovery from a crash is part of a start
    stop_grace_period: 2m

  graphrec:
    profiles: [serve]
    build: .
    restart: unless-stopped
    init: true
    depends_on:
      neo4j:
        condition: service_healthy
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
      # `serve` refuses to start without the first. Compose would demand it for Neo4j alone too.
      GRAPHREC_API_KEY: ${GRAPHREC_API_KEY:-}
      GRAPHREC_STOREFRONT_KEY: ${GRAPHREC_STOREFRONT_KEY:-}
    volumes:
      - ./files:/files:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 1m

volumes:
  neo4j-data:
