-- Written for PostgreSQL. Each engine's `script` changes the two phrases that differ.
-- The classes of the same names in this package say what the columns mean.

CREATE TABLE store_format (version INTEGER NOT NULL);
INSERT INTO store_format VALUES (1);

CREATE TABLE runs (
    id BIGSERIAL PRIMARY KEY,
    trace BYTEA NOT NULL,
    name TEXT NOT NULL,
    conversation TEXT NOT NULL,
    service TEXT NOT NULL,
    version TEXT NOT NULL,
    agent TEXT NOT NULL,
    task TEXT NOT NULL,
    tier TEXT NOT NULL,
    scenario TEXT NOT NULL,
    arm TEXT NOT NULL,
    relation TEXT NOT NULL,
    outcome BOOLEAN,
    steps INTEGER NOT NULL,
    failed BOOLEAN NOT NULL,
    tool_error BOOLEAN NOT NULL,
    repeated_call BOOLEAN,
    started DOUBLE PRECISION NOT NULL,
    touched DOUBLE PRECISION NOT NULL,
    opened DOUBLE PRECISION,
    draw DOUBLE PRECISION,
    rate DOUBLE PRECISION NOT NULL,
    settled BOOLEAN NOT NULL,
    cost BIGINT NOT NULL,
    origin BIGINT,
    tip BIGINT,
    depth INTEGER NOT NULL,
    marks BYTEA NOT NULL,
    uncounted TEXT NOT NULL
);
CREATE INDEX runs_by_trace ON runs (trace);
CREATE INDEX runs_by_name ON runs (name) WHERE name <> '';
CREATE INDEX runs_by_conversation ON runs (conversation) WHERE conversation <> '';
CREATE INDEX runs_by_origin ON runs (origin) WHERE origin IS NOT NULL;
CREATE INDEX runs_by_tip ON runs (tip, service, touched) WHERE tip IS NOT NULL;
CREATE INDEX runs_open ON runs (opened) WHERE opened IS NOT NULL;
CREATE INDEX runs_by_agent ON runs (service, agent, touched);

CREATE TABLE steps (
    id BIGSERIAL PRIMARY KEY,
    run BIGINT NOT NULL,
    trace BYTEA NOT NULL,
    span BYTEA NOT NULL,
    parent BYTEA NOT NULL,
    source BIGINT NOT NULL,
    response BIGINT,
    started DOUBLE PRECISION NOT NULL,
    ended DOUBLE PRECISION NOT NULL,
    arrived DOUBLE PRECISION NOT NULL,
    service TEXT NOT NULL,
    agent TEXT NOT NULL,
    model TEXT NOT NULL,
    site TEXT NOT NULL,
    state TEXT NOT NULL,
    skip TEXT NOT NULL,
    api TEXT NOT NULL,
    fidelity TEXT NOT NULL,
    kind TEXT NOT NULL,
    tip BIGINT,
    parts TEXT,
    decision BYTEA,
    output_tokens BIGINT NOT NULL,
    cost BIGINT NOT NULL
);
CREATE UNIQUE INDEX steps_by_span ON steps (trace, span);
CREATE INDEX steps_by_run ON steps (run);
CREATE INDEX steps_by_tip ON steps (tip, started);
CREATE INDEX steps_waiting ON steps (arrived) WHERE state IN ('open', 'queued');

CREATE TABLE messages (
    id BIGSERIAL PRIMARY KEY,
    digest BYTEA NOT NULL UNIQUE,
    data BYTEA NOT NULL
);

CREATE TABLE message_uses (
    run BIGINT NOT NULL,
    message BIGINT NOT NULL,
    PRIMARY KEY (run, message)
) WITHOUT ROWID;
CREATE INDEX message_uses_by_message ON message_uses (message);

CREATE TABLE fragments (
    id BIGSERIAL PRIMARY KEY,
    trace BYTEA NOT NULL,
    span BYTEA NOT NULL,
    digest BYTEA NOT NULL,
    data BYTEA NOT NULL,
    arrived DOUBLE PRECISION NOT NULL,
    UNIQUE (trace, span, digest)
);

CREATE TABLE queue (
    id BIGSERIAL PRIMARY KEY,
    step BIGINT NOT NULL UNIQUE,
    mode TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    cost BIGINT NOT NULL,
    due DOUBLE PRECISION NOT NULL,
    lease TEXT,
    failures INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX queue_by_endpoint ON queue (endpoint, id);

CREATE TABLE scores (
    id BIGSERIAL PRIMARY KEY,
    step BIGINT NOT NULL,
    mode TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    endpoint TEXT NOT NULL,
    stability DOUBLE PRECISION NOT NULL,
    flagged BOOLEAN NOT NULL,
    diverged BOOLEAN NOT NULL,
    classes TEXT NOT NULL,
    live_matches INTEGER,
    served_model TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    UNIQUE (step, mode)
);

-- Apart from the scores, which outlive them and are scanned often.
CREATE TABLE candidates (
    score BIGINT PRIMARY KEY,
    data BYTEA NOT NULL
);

CREATE TABLE buckets (
    name TEXT PRIMARY KEY,
    level DOUBLE PRECISION NOT NULL,
    at DOUBLE PRECISION NOT NULL
);

CREATE TABLE budget_rate (tokens_per_hour DOUBLE PRECISION NOT NULL);

CREATE TABLE demand (
    since DOUBLE PRECISION NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    runs DOUBLE PRECISION NOT NULL,
    priced_runs DOUBLE PRECISION NOT NULL,
    cost DOUBLE PRECISION NOT NULL
);

CREATE TABLE calibration (expected DOUBLE PRECISION NOT NULL, spent DOUBLE PRECISION NOT NULL);
INSERT INTO calibration VALUES (1, 1);

CREATE TABLE counters (
    replica TEXT NOT NULL,
    name TEXT NOT NULL,
    labels TEXT NOT NULL,
    value DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (replica, name, labels)
) WITHOUT ROWID;

CREATE TABLE label_values (
    scope TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (scope, value)
) WITHOUT ROWID;

CREATE TABLE duties (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    until DOUBLE PRECISION NOT NULL
);
