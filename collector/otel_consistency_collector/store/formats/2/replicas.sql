-- A row lasts only for the transaction that locks its key, so the table is always empty.
CREATE UNLOGGED TABLE key_locks (key BIGINT PRIMARY KEY);

-- The class in runs.py says what it means.
ALTER TABLE runs ADD COLUMN has_replaced_steps BOOLEAN NOT NULL DEFAULT FALSE;

-- With these a batch reads only what is near its own spans, however long their trace or run.
DROP INDEX runs_by_trace;
CREATE INDEX runs_by_trace ON runs (trace, id);
CREATE INDEX steps_by_response ON steps (run, response) WHERE response IS NOT NULL;
CREATE INDEX steps_in_time ON steps (trace, started);
CREATE INDEX steps_by_parent ON steps (parent, trace);

CREATE TABLE replicas (
    name TEXT PRIMARY KEY,
    seen DOUBLE PRECISION NOT NULL
);
