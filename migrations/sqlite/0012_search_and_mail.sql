-- The words of each record, as keyed codes. All three tables are derived, and no backup holds them.
-- A row's id is its log times 2^40, plus its record's index.
CREATE VIRTUAL TABLE search_index USING fts5 (codes, detail = none, columnsize = 0, tokenize = ascii);
-- Otherwise a deleted row's codes would stay in the index until its next merge.
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1);
INSERT INTO search_index (search_index, rank) VALUES ('pgsz', 1000);

-- Every record of the log before the index `below` is in the search index.
CREATE TABLE search_marks (
    log INTEGER PRIMARY KEY,
    below INTEGER NOT NULL
) STRICT;

-- Records that have lost a part, and whose codes are yet to be written anew.
CREATE TABLE search_backlog (
    log INTEGER NOT NULL,
    idx INTEGER NOT NULL,
    PRIMARY KEY (log, idx)
) STRICT;

-- An account's saved searches and its choice of e-mails, each as encrypted JSON.
CREATE TABLE preferences (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    kind TEXT NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (account, kind)
) STRICT;

-- A message for one webhook or one person. `due` is NULL once it was sent or given up. The row then stays until
-- `expires`, so that the same message is not made twice.
CREATE TABLE outbox (
    id BLOB PRIMARY KEY,
    sealed BLOB NOT NULL,
    attempts INTEGER NOT NULL,
    due INTEGER,
    expires INTEGER NOT NULL,
    -- Why its last attempt failed.
    problem TEXT
) STRICT;

CREATE INDEX outbox_by_due ON outbox (due) WHERE due IS NOT NULL;
CREATE INDEX outbox_by_expiry ON outbox (expires) WHERE due IS NULL;

-- A notice now only waits to be addressed.
ALTER TABLE notices DROP COLUMN attempts;
ALTER TABLE notices DROP COLUMN due;

-- A second filter for each block, of the names of its senders and affected persons. All filters are built again.
ALTER TABLE word_filters ADD COLUMN sealed_names BLOB;
UPDATE word_filters SET sealed = NULL;
