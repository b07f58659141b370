-- What a queue or hook did in one step of time. With a step of 0, what it did
-- from one change of its settings to the next.
CREATE TABLE figures (
    series TEXT NOT NULL,
    step   INTEGER NOT NULL,
    start  INTEGER NOT NULL,
    cell   BLOB NOT NULL,
    PRIMARY KEY (series, step, start)
) WITHOUT ROWID;

-- The backlog and limits of each series, as they were last written to figures.
CREATE TABLE levels (
    series TEXT PRIMARY KEY,
    level  BLOB NOT NULL
) WITHOUT ROWID;

-- The files of the archive whose rows have gone, until they are in their place.
CREATE TABLE archivals (
    file TEXT PRIMARY KEY
) WITHOUT ROWID;

CREATE INDEX idempotency_by_job ON idempotency (job);
