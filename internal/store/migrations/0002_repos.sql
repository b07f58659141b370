-- How the looks at each repo have gone. A look is owed while asked > answered.
CREATE TABLE repos (
    name     TEXT PRIMARY KEY,
    asked    INTEGER NOT NULL DEFAULT 0,
    answered INTEGER NOT NULL DEFAULT 0,
    looked   INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0, -- in a row
    error    TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

-- The refs last seen in each repo. They move with the jobs that their move made.
CREATE TABLE sights (
    repo    TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    source  TEXT NOT NULL, -- a digest of the url
    digest  TEXT NOT NULL, -- of the refs, so that a poll need not read them
    refs    BLOB NOT NULL
);
