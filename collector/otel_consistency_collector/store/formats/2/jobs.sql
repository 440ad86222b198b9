-- The class in jobs.py says what the columns mean.

CREATE TABLE jobs (
    id BIGSERIAL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    action TEXT NOT NULL,
    state TEXT NOT NULL,
    plan BYTEA NOT NULL,
    arguments BYTEA,
    result BYTEA,
    created DOUBLE PRECISION NOT NULL,
    ended DOUBLE PRECISION,
    held_until DOUBLE PRECISION NOT NULL,
    cancelling BOOLEAN NOT NULL,
    done BIGINT NOT NULL,
    total BIGINT NOT NULL,
    tokens BIGINT NOT NULL
);

-- The steps whose text a job's arguments or result may quote.
CREATE TABLE job_steps (
    step BIGINT NOT NULL,
    job BIGINT NOT NULL,
    PRIMARY KEY (step, job)
) WITHOUT ROWID;
CREATE INDEX job_steps_by_job ON job_steps (job);
