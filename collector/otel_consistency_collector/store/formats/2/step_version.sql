-- Each step's `service.version`, since a run may span two. An older step takes its run's.

ALTER TABLE steps ADD COLUMN version TEXT NOT NULL DEFAULT '';
UPDATE steps SET version = coalesce(
    (SELECT version FROM runs WHERE runs.id = steps.run AND runs.service = steps.service), ''
) WHERE state <> 'skipped';
