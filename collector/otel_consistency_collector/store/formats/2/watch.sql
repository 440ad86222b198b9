-- The classes in probes.py and canaries.py say what the columns mean.

ALTER TABLE watches ADD COLUMN baseline_since DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE watches ADD COLUMN api TEXT NOT NULL DEFAULT '';
ALTER TABLE watches ADD COLUMN upstream TEXT NOT NULL DEFAULT '';
ALTER TABLE watches ADD COLUMN service TEXT NOT NULL DEFAULT '';
ALTER TABLE watches ADD COLUMN scored DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE watches ADD COLUMN steps INTEGER NOT NULL DEFAULT 0;
ALTER TABLE watches ADD COLUMN prompt_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE watches ADD COLUMN output_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE watches ADD COLUMN largest_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE watches ADD COLUMN honours_n BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE watches ADD COLUMN can_confirm BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE watches ADD COLUMN least_tokens DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE watches ADD COLUMN reserve DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE watches ADD COLUMN funded DOUBLE PRECISION NOT NULL DEFAULT 1;
ALTER TABLE watches ADD COLUMN changed_share DOUBLE PRECISION;
ALTER TABLE watches ADD COLUMN doubling_passes INTEGER;

UPDATE watches SET baseline_since = coalesce(
    (SELECT max(accepted) FROM changes WHERE changes.endpoint = watches.endpoint AND changes.model = watches.model), 0
);

CREATE TABLE watch_checks (
    id BIGSERIAL PRIMARY KEY,
    watch BIGINT NOT NULL UNIQUE,
    revision BIGINT NOT NULL,
    answered BOOLEAN NOT NULL,
    tokens_left DOUBLE PRECISION NOT NULL,
    probed_pass BIGINT,
    canaries INTEGER NOT NULL,
    canary_tokens BIGINT NOT NULL,
    canaries_moved DOUBLE PRECISION,
    notice_until BIGINT NOT NULL,
    calm_until DOUBLE PRECISION NOT NULL,
    suspected DOUBLE PRECISION,
    attempts INTEGER NOT NULL,
    confirmation_pass BIGINT,
    replayed INTEGER NOT NULL,
    switched INTEGER NOT NULL
);

CREATE TABLE canary_histories (
    watch BIGINT PRIMARY KEY,
    data BYTEA NOT NULL
);
