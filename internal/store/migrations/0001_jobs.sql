-- Written in SQLite's terms; the PostgreSQL dialect translates the types.
-- Times are nanoseconds since 1970 on the store's clock, and so are ids.

-- One row, which every writer locks and advances.
CREATE TABLE ledger (
    id      INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    catalog INTEGER NOT NULL, -- changes with hooks, nodes and cancels
    clock   INTEGER NOT NULL
);
INSERT INTO ledger VALUES (1, 0, 0, 0);

CREATE TABLE nodes (
    id      INTEGER PRIMARY KEY,
    seen    INTEGER NOT NULL,
    profile BLOB NOT NULL
);

CREATE TABLE hooks (
    name  TEXT PRIMARY KEY,
    rules BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE queues (
    name     TEXT PRIMARY KEY,
    settings BLOB NOT NULL,
    traffic  BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE batches (
    id        INTEGER PRIMARY KEY,
    project   TEXT NOT NULL,
    "trigger" TEXT NOT NULL,
    title     TEXT NOT NULL,
    skipped   INTEGER NOT NULL,
    filler    INTEGER NOT NULL, -- the node still adding to it; 0 once it counts
    exclusive BOOLEAN NOT NULL,
    state     TEXT NOT NULL,    -- empty until it has ended
    ended     INTEGER NOT NULL
);
CREATE INDEX batches_by_ending ON batches (ended);

-- Jobs that are alike share a lane, which counts them and knows which is next.
CREATE TABLE lanes (
    id        INTEGER PRIMARY KEY,
    project   TEXT NOT NULL,
    hook      TEXT NOT NULL,
    "trigger" TEXT NOT NULL,
    queue     TEXT NOT NULL,
    rank      INTEGER NOT NULL,
    batch     INTEGER NOT NULL,
    root      TEXT NOT NULL,
    aside     BOOLEAN NOT NULL,
    depth     INTEGER NOT NULL,
    hidden    BOOLEAN NOT NULL,
    reached   INTEGER NOT NULL,
    last_job  INTEGER NOT NULL,
    holes     BOOLEAN NOT NULL,
    ready_at  INTEGER NOT NULL,
    turn      INTEGER NOT NULL,
    continued BOOLEAN NOT NULL,
    waiting   INTEGER NOT NULL,
    queued    INTEGER NOT NULL,
    running   INTEGER NOT NULL,
    succeeded INTEGER NOT NULL,
    failed    INTEGER NOT NULL,
    cancelled INTEGER NOT NULL,
    attempts  INTEGER NOT NULL,
    throttled INTEGER NOT NULL,
    cost      INTEGER NOT NULL,
    counts    BLOB,
    -- These two follow from the others but seldom change, which spares their indexes.
    ceiling   INTEGER NOT NULL, -- no less than last_job
    busy      BOOLEAN NOT NULL  -- queued + running > 0
);
CREATE INDEX lanes_by_batch ON lanes (batch, project, hook);
CREATE INDEX lanes_by_ceiling ON lanes (ceiling, id);
CREATE INDEX lanes_in_turn ON lanes (queue, rank DESC, turn) WHERE busy;

-- What was submitted, never updated. A job has a row in at most one of
-- waiting, running and outcomes; with none, it is queued past its lane's reach.
CREATE TABLE jobs (
    id     INTEGER PRIMARY KEY,
    lane   INTEGER NOT NULL,
    traits BLOB,
    input  BLOB,
    origin BLOB
);
CREATE INDEX jobs_by_lane ON jobs (lane, id);

CREATE TABLE waiting (
    id       INTEGER PRIMARY KEY,
    lane     INTEGER NOT NULL,
    due      INTEGER NOT NULL,
    line     TEXT NOT NULL, -- the queue and key that the job is parked on
    attempts INTEGER NOT NULL,
    memo     BLOB
);
CREATE INDEX waiting_by_lane ON waiting (lane, id);
CREATE INDEX waiting_by_due ON waiting (lane, due, id);
CREATE INDEX waiting_in_line ON waiting (line, lane, id) WHERE line <> '';

CREATE TABLE running (
    id         INTEGER PRIMARY KEY,
    lane       INTEGER NOT NULL,
    node       INTEGER NOT NULL,
    attempts   INTEGER NOT NULL,
    started    INTEGER NOT NULL,
    line       TEXT NOT NULL DEFAULT '',
    starting   BOOLEAN NOT NULL DEFAULT FALSE, -- its key's gap is yet to be counted
    cancelling BOOLEAN NOT NULL DEFAULT FALSE,
    memo       BLOB
);

CREATE TABLE outcomes (
    id        INTEGER PRIMARY KEY,
    lane      INTEGER NOT NULL,
    state     TEXT NOT NULL,
    attempts  INTEGER NOT NULL,
    started   INTEGER NOT NULL,
    ended     INTEGER NOT NULL,
    follow_up INTEGER NOT NULL DEFAULT 0,
    memo      BLOB,
    result    BLOB
);
CREATE INDEX outcomes_by_ending ON outcomes (ended);
CREATE INDEX outcomes_gone_wrong ON outcomes (lane, state, id) WHERE state <> 'succeeded';

-- Attempts that did not succeed.
CREATE TABLE tries (
    job     INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    started INTEGER NOT NULL,
    ended   INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    error   TEXT NOT NULL,
    PRIMARY KEY (job, number)
) WITHOUT ROWID;

CREATE TABLE logs (
    job  INTEGER NOT NULL,
    upto INTEGER NOT NULL, -- the offset just past data
    data BLOB NOT NULL,
    PRIMARY KEY (job, upto)
);

CREATE TABLE artifacts (
    job  INTEGER NOT NULL,
    name TEXT NOT NULL,
    upto INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (job, name, upto)
);

-- The last start of each key whose min_delay has yet to pass.
CREATE TABLE gaps (
    line    TEXT PRIMARY KEY,
    queue   TEXT NOT NULL,
    started INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX gaps_by_start ON gaps (queue, started);

-- The unfinished jobs that must run in order.
CREATE TABLE chains (
    name  TEXT NOT NULL,
    place INTEGER NOT NULL,
    job   INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    PRIMARY KEY (name, place)
) WITHOUT ROWID;

-- The work, such as commits, that each hook has done or has in hand.
CREATE TABLE marks (
    name  BLOB PRIMARY KEY, -- a digest of the hook and the work
    job   INTEGER NOT NULL,
    batch INTEGER NOT NULL,
    done  BOOLEAN NOT NULL
) WITHOUT ROWID;

CREATE TABLE idempotency (
    hook TEXT NOT NULL,
    name TEXT NOT NULL,
    job  INTEGER NOT NULL,
    PRIMARY KEY (hook, name)
) WITHOUT ROWID;

CREATE TABLE batch_requests (
    batch  INTEGER PRIMARY KEY,
    hook   TEXT NOT NULL,
    name   TEXT NOT NULL,
    digest TEXT NOT NULL, -- of its jobs, to tell a repeat from a key that is used again
    UNIQUE (hook, name)
);

-- Cancels too large for one transaction, with what is left of each.
CREATE TABLE cancels (
    id        INTEGER PRIMARY KEY,
    selection BLOB NOT NULL
);

CREATE TABLE audit (
    id      INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail  TEXT NOT NULL,
    reason  TEXT NOT NULL
);

CREATE TABLE tokens (
    name    TEXT PRIMARY KEY,
    digest  TEXT NOT NULL UNIQUE,
    role    TEXT NOT NULL,
    project TEXT NOT NULL,
    created INTEGER NOT NULL
) WITHOUT ROWID;
