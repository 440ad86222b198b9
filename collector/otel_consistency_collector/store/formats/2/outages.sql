-- The class in outages.py says what the columns mean.

CREATE TABLE outages (
    endpoint TEXT PRIMARY KEY,
    cause TEXT NOT NULL,
    summary TEXT NOT NULL,
    since DOUBLE PRECISION NOT NULL,
    latest DOUBLE PRECISION NOT NULL
);
