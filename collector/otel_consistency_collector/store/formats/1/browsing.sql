-- For the inspector. Both are on `scores`, so that taking in a span costs no more.

-- The list of steps, in its order. It holds what the list filters on, so that a deep page reads no score.
-- Its condition is always true. It keeps the index from other queries that name a mode: SQLite has no
-- statistics, and would walk all of a mode's scores to find those of a few runs.
CREATE INDEX scores_worst_first ON scores (mode, stability, at DESC, step, flagged, diverged) WHERE stability >= 0;
CREATE INDEX scores_in_time ON scores (at);
