-- The classes in tables/patterns.py and tables/setups.py say what the columns mean.

ALTER TABLE scores ADD COLUMN setup BIGINT;
CREATE INDEX scores_by_setup ON scores (setup);

CREATE TABLE setups (
    digest BIGINT PRIMARY KEY,
    prompt BYTEA NOT NULL,
    tools BYTEA NOT NULL
);

CREATE TABLE patterns (
    name TEXT PRIMARY KEY,
    service TEXT NOT NULL,
    agent TEXT NOT NULL,
    site TEXT NOT NULL,
    fork TEXT NOT NULL,
    title TEXT NOT NULL,
    outline TEXT NOT NULL,
    options TEXT NOT NULL,
    right_option INTEGER
);

CREATE TABLE pattern_steps (
    pattern TEXT NOT NULL,
    score BIGINT NOT NULL,
    step BIGINT NOT NULL,
    mode TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    model TEXT NOT NULL,
    share DOUBLE PRECISION NOT NULL,
    remaining DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (pattern, score)
) WITHOUT ROWID;
CREATE INDEX pattern_steps_by_step ON pattern_steps (step);

CREATE TABLE splits (
    score BIGINT PRIMARY KEY,
    data BYTEA NOT NULL
);

CREATE TABLE same_rules (
    id BIGSERIAL PRIMARY KEY,
    pattern TEXT NOT NULL,
    answers TEXT NOT NULL,
    step BIGINT,
    note TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL,
    undone DOUBLE PRECISION,
    pending BOOLEAN NOT NULL
);

CREATE TABLE right_answers (
    step BIGINT PRIMARY KEY,
    data BYTEA NOT NULL
);

-- It is partial, so that taking in a span costs no more.
CREATE INDEX steps_scored_by_site ON steps (service, agent, site, id) WHERE state = 'scored';
