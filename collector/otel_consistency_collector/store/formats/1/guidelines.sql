-- The classes in store/guidelines.py say what the columns mean.

CREATE TABLE guidelines (
    id BIGSERIAL PRIMARY KEY,
    wording BYTEA NOT NULL,
    service TEXT,
    agent TEXT,
    status TEXT NOT NULL,
    mode TEXT NOT NULL,
    support BIGINT NOT NULL,
    created DOUBLE PRECISION NOT NULL,
    reviewed DOUBLE PRECISION,
    overridden BOOLEAN NOT NULL,
    verdict TEXT NOT NULL,
    entity BYTEA,
    report BYTEA
);
CREATE INDEX guidelines_by_status ON guidelines (status, agent);

CREATE TABLE guideline_sources (
    guideline BIGINT NOT NULL,
    step BIGINT NOT NULL,
    run BIGINT NOT NULL,
    site TEXT NOT NULL,
    task_id TEXT NOT NULL,
    task_digest TEXT NOT NULL,
    task TEXT NOT NULL,
    reviewed BOOLEAN NOT NULL,
    PRIMARY KEY (guideline, step)
) WITHOUT ROWID;
CREATE INDEX guideline_sources_by_run ON guideline_sources (run);
