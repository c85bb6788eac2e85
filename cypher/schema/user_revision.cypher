CREATE INDEX graphrec_user_revision IF NOT EXISTS FOR (n:User) ON (n.revision)
