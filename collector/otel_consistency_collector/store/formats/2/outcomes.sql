-- What gave each run its outcome, and outcomes that wait for their runs.

ALTER TABLE runs ADD COLUMN outcome_source TEXT NOT NULL DEFAULT 'reported';
ALTER TABLE runs ADD COLUMN outcome_at DOUBLE PRECISION NOT NULL DEFAULT 0;

CREATE TABLE waiting_outcomes (
    id BIGSERIAL PRIMARY KEY,
    source TEXT NOT NULL,
    success BOOLEAN NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    run_id TEXT NOT NULL,
    trace_id BYTEA NOT NULL,
    span_id BYTEA NOT NULL,
    parent_id BYTEA NOT NULL,
    conversation_id TEXT NOT NULL,
    response_id TEXT NOT NULL,
    arrived DOUBLE PRECISION NOT NULL,
    due DOUBLE PRECISION NOT NULL
);
CREATE INDEX waiting_outcomes_by_due ON waiting_outcomes (due);
