-- The provider watch. The classes in probes.py, changes.py and releases.py say what the columns mean.

CREATE TABLE watches (
    id BIGSERIAL PRIMARY KEY,
    endpoint TEXT NOT NULL,
    model TEXT NOT NULL,
    revision BIGINT NOT NULL,
    passes BIGINT NOT NULL,
    pass_began DOUBLE PRECISION,
    last_pass DOUBLE PRECISION,
    renewed DOUBLE PRECISION NOT NULL,
    suspicious BOOLEAN NOT NULL,
    flip_baseline DOUBLE PRECISION,
    flip_recent DOUBLE PRECISION,
    unaffordable INTEGER NOT NULL,
    affordable_interval DOUBLE PRECISION NOT NULL,
    UNIQUE (endpoint, model)
);

CREATE TABLE probes (
    id BIGSERIAL PRIMARY KEY,
    watch BIGINT NOT NULL,
    digest BYTEA NOT NULL,
    step BIGINT NOT NULL,
    run BIGINT NOT NULL,
    run_name TEXT NOT NULL,
    service TEXT NOT NULL,
    agent TEXT NOT NULL,
    site TEXT NOT NULL,
    captured DOUBLE PRECISION NOT NULL,
    near_tie BOOLEAN NOT NULL,
    output_tokens BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    draws INTEGER NOT NULL,
    usable BOOLEAN NOT NULL,
    misses INTEGER NOT NULL,
    UNIQUE (watch, digest)
);

-- Apart from the probes, whose rows are rewritten at every pass and read at every scrape.
CREATE TABLE probe_requests (
    probe BIGINT PRIMARY KEY,
    data BYTEA NOT NULL
);

CREATE TABLE probe_histories (
    probe BIGINT PRIMARY KEY,
    data BYTEA NOT NULL
);

CREATE TABLE changes (
    id BIGSERIAL PRIMARY KEY,
    endpoint TEXT NOT NULL,
    model TEXT NOT NULL,
    began DOUBLE PRECISION NOT NULL,
    detected DOUBLE PRECISION NOT NULL,
    accepted DOUBLE PRECISION,
    probes INTEGER NOT NULL,
    moved INTEGER NOT NULL,
    flip_before DOUBLE PRECISION,
    flip_after DOUBLE PRECISION,
    raised_flips BOOLEAN NOT NULL,
    note TEXT NOT NULL
);

CREATE TABLE change_probes (
    id BIGSERIAL PRIMARY KEY,
    change BIGINT NOT NULL,
    probe BIGINT NOT NULL,
    step BIGINT NOT NULL,
    run BIGINT NOT NULL,
    run_name TEXT NOT NULL,
    service TEXT NOT NULL,
    agent TEXT NOT NULL,
    site TEXT NOT NULL,
    captured DOUBLE PRECISION NOT NULL,
    moved BOOLEAN NOT NULL,
    answers BYTEA,
    UNIQUE (change, probe)
);

CREATE TABLE releases (
    id BIGSERIAL PRIMARY KEY,
    service TEXT NOT NULL,
    agent TEXT NOT NULL,
    what TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    detail TEXT NOT NULL
);

CREATE TABLE release_traits (
    service TEXT NOT NULL,
    agent TEXT NOT NULL,
    what TEXT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (service, agent, what)
);

CREATE TABLE release_cursor (run BIGINT NOT NULL);
INSERT INTO release_cursor VALUES (0);
