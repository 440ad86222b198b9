-- What the live call counted, by which a replay is bounded. 0 where it did not say.

ALTER TABLE steps ADD COLUMN input_tokens BIGINT NOT NULL DEFAULT 0;
