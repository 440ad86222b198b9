-- A run's conversation ids after its first, which is in `runs`. A run with a run id may have any number.

CREATE TABLE run_conversations (
    conversation TEXT NOT NULL,
    run BIGINT NOT NULL,
    PRIMARY KEY (conversation, run)
) WITHOUT ROWID;
CREATE INDEX run_conversations_by_run ON run_conversations (run);
