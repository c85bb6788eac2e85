CREATE INDEX graphrec_user_pending IF NOT EXISTS FOR (n:User) ON (n.pending)
