-- Dates here are on the wall clock. wake and read_at follow from state, and are 0 for never.
CREATE TABLE schedules (
    project TEXT NOT NULL,
    hook    TEXT NOT NULL,
    wake    INTEGER NOT NULL, -- when a server has next to look at it
    repo    TEXT NOT NULL,
    read_at INTEGER NOT NULL, -- when to read the commits of the run that is owed
    state   BLOB NOT NULL,
    PRIMARY KEY (project, hook)
) WITHOUT ROWID;
CREATE INDEX schedules_by_wake ON schedules (project, wake) WHERE wake > 0;
CREATE INDEX schedules_to_read ON schedules (project, read_at) WHERE read_at > 0;

-- What became of each schedule's last dates.
CREATE TABLE schedule_runs (
    project TEXT NOT NULL,
    hook    TEXT NOT NULL,
    number  INTEGER NOT NULL,
    batch   INTEGER NOT NULL,
    run     BLOB NOT NULL,
    PRIMARY KEY (project, hook, number)
) WITHOUT ROWID;
