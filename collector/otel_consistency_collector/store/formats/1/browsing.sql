-- For the inspector. Both are on `scores`, so that taking in a span costs no more.

-- The list of steps, in its order. It holds what the list filters on, so that a deep page reads no score.
CREATE INDEX scores_worst_first ON scores (mode, stability, at DESC, step, flagged, diverged);
CREATE INDEX scores_in_time ON scores (at);
