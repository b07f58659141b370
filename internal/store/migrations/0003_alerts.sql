CREATE TABLE alerts (
    id      INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    message TEXT NOT NULL,
    phrase  BLOB NOT NULL,
    job     INTEGER NOT NULL,
    silent  BOOLEAN NOT NULL, -- no hook is told of it
    cleared INTEGER NOT NULL  -- 0 while it is open
);
CREATE UNIQUE INDEX alerts_open ON alerts (project, kind, subject) WHERE cleared = 0;
CREATE INDEX alerts_by_project ON alerts (project, id);

-- The hooks that have failed since they last recovered.
CREATE TABLE streaks (
    hook  TEXT PRIMARY KEY,
    state BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE error_kinds (
    project TEXT NOT NULL,
    hook    TEXT NOT NULL,
    queue   TEXT NOT NULL,
    kind    TEXT NOT NULL,
    total   INTEGER NOT NULL,
    seen    INTEGER NOT NULL,
    job     INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (project, hook, queue, kind)
) WITHOUT ROWID;
