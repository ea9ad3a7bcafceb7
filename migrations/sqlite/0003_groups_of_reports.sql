-- The first record that reports the same action or message. NULL in that record itself.
ALTER TABLE records ADD COLUMN joins INTEGER;
-- The session that the record itself names, where the search column has the one that another report of it names.
ALTER TABLE records ADD COLUMN own_session TEXT;

UPDATE records SET joins = cause WHERE kind IN ('sighting', 'tool_result') AND cause IS NOT NULL;
CREATE INDEX records_by_group ON records (log, joins, idx) WHERE joins IS NOT NULL;

-- The search columns now hold what all reports of an action say. The program derives them, and counts them again, from
-- record `counted` on, and then clears this.
ALTER TABLE logs ADD COLUMN needs_folding INTEGER NOT NULL DEFAULT 0;
UPDATE logs SET needs_folding = 1, counted = 0;
DELETE FROM tallies;

-- What each source sent that was not understood, by a label that holds none of its content.
CREATE TABLE unread (
    log INTEGER NOT NULL REFERENCES logs,
    source TEXT NOT NULL,
    what TEXT NOT NULL,
    count INTEGER NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (log, source, what)
) STRICT;

-- A made-up size, like those of the other indexes.
INSERT INTO sqlite_stat1 VALUES ('records', 'records_by_group', '5000000 2500000 1 1');
ANALYZE sqlite_schema;
