UNWIND $events AS event
CREATE (gone:Tombstone {of: 'event', key: $user, item: $item})
SET gone += event
