// Formats 1 and 2 kept the time of a forgotten user's last event, even if it lay in the future.
MATCH (gone:Tombstone {of: 'user'}) WHERE gone.until > timestamp()
SET gone.later = [gone.until], gone.until = timestamp()
