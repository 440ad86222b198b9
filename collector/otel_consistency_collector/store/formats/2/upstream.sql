-- Where a step's call went, as `Upstream.to_text` writes it. Older steps don't say.

ALTER TABLE steps ADD COLUMN upstream TEXT NOT NULL DEFAULT '';
