-- Run after every migration, so each statement can be repeated.

-- Dead rows stay until a vacuum, so what a tick asks of running needs an index.
CREATE INDEX IF NOT EXISTS running_cancelling ON running (node) WHERE cancelling;
CREATE INDEX IF NOT EXISTS running_in_line ON running (line) WHERE line <> '';

DO $$
DECLARE
    hot name;
    found record;
BEGIN
    -- Room on the page lets a new version of a row leave its indexes alone.
    -- Truncating would take a lock that stops every node.
    FOREACH hot IN ARRAY ARRAY['ledger', 'nodes', 'queues', 'lanes'] LOOP
        EXECUTE format('ALTER TABLE %I SET (fillfactor = 30)', hot);
    END LOOP;
    FOREACH hot IN ARRAY ARRAY['ledger', 'nodes', 'queues', 'lanes', 'running', 'waiting', 'gaps', 'chains'] LOOP
        EXECUTE format('ALTER TABLE %I SET (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 500,
            autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false)', hot);
    END LOOP;

    -- A queue's statistics describe the last burst, never the next. Without any,
    -- the planner takes the index that matches most of a condition.
    FOR found IN
        SELECT c.relname, string_agg(format('ALTER %I SET STATISTICS 0', a.attname), ', ') AS changes
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
        -- xmin picks the tables that this transaction made or changed, and no other program's.
        WHERE n.nspname = current_schema() AND c.relkind = 'r' AND a.attnum > 0 AND NOT a.attisdropped
            AND c.xmin::text = (txid_current() % 4294967296)::text
        GROUP BY c.relname
    LOOP
        EXECUTE format('ALTER TABLE %I %s', found.relname, found.changes);
    END LOOP;
END $$;
