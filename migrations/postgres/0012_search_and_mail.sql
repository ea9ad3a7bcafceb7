-- The words of each record, as keyed codes. All three tables are derived, and no backup holds them.
CREATE TABLE search_index (
    log BIGINT NOT NULL,
    idx BIGINT NOT NULL,
    codes TSVECTOR NOT NULL,
    PRIMARY KEY (log, idx)
);

CREATE INDEX search_index_by_code ON search_index USING GIN (codes);

-- Every record of the log before the index `below` is in the search index.
CREATE TABLE search_marks (
    log BIGINT PRIMARY KEY,
    below BIGINT NOT NULL
);

-- Records that have lost a part, and whose codes are yet to be written anew.
CREATE TABLE search_backlog (
    log BIGINT NOT NULL,
    idx BIGINT NOT NULL,
    PRIMARY KEY (log, idx)
);

-- An account's saved searches and its choice of e-mails, each as encrypted JSON.
CREATE TABLE preferences (
    account BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    kind TEXT NOT NULL,
    sealed BYTEA NOT NULL,
    PRIMARY KEY (account, kind)
);

-- A message for one webhook or one person. `due` is NULL once it was sent or given up. The row then stays until
-- `expires`, so that the same message is not made twice.
CREATE TABLE outbox (
    id BYTEA PRIMARY KEY,
    sealed BYTEA NOT NULL,
    attempts BIGINT NOT NULL,
    due BIGINT,
    expires BIGINT NOT NULL,
    -- Why its last attempt failed.
    problem TEXT
);

CREATE INDEX outbox_by_due ON outbox (due) WHERE due IS NOT NULL;
CREATE INDEX outbox_by_expiry ON outbox (expires) WHERE due IS NULL;

-- A notice now only waits to be addressed.
ALTER TABLE notices DROP COLUMN attempts;
ALTER TABLE notices DROP COLUMN due;

-- A second filter for each block, of the names of its senders and affected persons. All filters are built again.
ALTER TABLE word_filters ADD COLUMN sealed_names BYTEA;
UPDATE word_filters SET sealed = NULL;
