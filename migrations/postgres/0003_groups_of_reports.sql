-- The first record that reports the same action or message. NULL in that record itself.
ALTER TABLE records ADD COLUMN joins BIGINT;
-- The session that the record itself names, where the search column has the one that another report of it names.
ALTER TABLE records ADD COLUMN own_session TEXT;

UPDATE records SET joins = cause WHERE kind IN ('sighting', 'tool_result') AND cause IS NOT NULL;
CREATE INDEX records_by_group ON records (log, joins, idx) WHERE joins IS NOT NULL;

-- The search columns now hold what all reports of an action say. The program derives them, and counts them again, from
-- record `counted` on, and then clears this.
ALTER TABLE logs ADD COLUMN needs_folding BIGINT NOT NULL DEFAULT 0;
UPDATE logs SET needs_folding = 1, counted = 0;
DELETE FROM tallies;

-- What each source sent that was not understood, by a label that holds none of its content.
CREATE TABLE unread (
    log BIGINT NOT NULL REFERENCES logs,
    source TEXT NOT NULL,
    what TEXT NOT NULL,
    count BIGINT NOT NULL,
    last BIGINT NOT NULL,
    PRIMARY KEY (log, source, what)
);
