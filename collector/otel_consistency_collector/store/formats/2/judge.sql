-- The classes in scores.py and exams.py say what the columns mean.

ALTER TABLE scores ADD COLUMN sure_flips DOUBLE PRECISION;
ALTER TABLE scores ADD COLUMN unsure DOUBLE PRECISION;
ALTER TABLE scores ADD COLUMN judge TEXT;

CREATE TABLE judge_exams (
    id BIGSERIAL PRIMARY KEY,
    url TEXT NOT NULL,
    model TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    version TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    grade TEXT NOT NULL,
    note TEXT NOT NULL
);

CREATE INDEX judge_exams_by_model ON judge_exams (model, url);
