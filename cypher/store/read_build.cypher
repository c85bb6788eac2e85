// The current build, and the items that have come or changed since it read the facts.
MATCH (build:Build {current: true})
RETURN build.number AS number, build.settings AS settings, build.startedAt.epochMillis AS started,
  COLLECT {
    MATCH (item:Item) USING INDEX item:Item(revision)
    WHERE item.revision > build.revision RETURN item.key
  } AS laterItems
