-- Which words stand in each block of 128 records, as an encrypted Bloom filter. An erasure reads only the blocks that
-- can name its person. `sealed` is NULL until a server has built it, and again after each removal in the block.
CREATE TABLE word_filters (
    log INTEGER NOT NULL,
    block INTEGER NOT NULL,
    removals INTEGER NOT NULL DEFAULT 0,
    sealed BLOB,
    PRIMARY KEY (log, block)
) STRICT;

INSERT INTO word_filters (log, block) SELECT log, idx / 128 FROM records WHERE idx % 128 = 127;
CREATE INDEX word_filters_to_build ON word_filters (log, block) WHERE sealed IS NULL;

-- No agent's record before the index `below` still has that part, so retention need not read those again.
CREATE TABLE expiry_marks (
    log INTEGER NOT NULL,
    part TEXT NOT NULL,
    below INTEGER NOT NULL,
    PRIMARY KEY (log, part)
) STRICT;

-- What is known of each trace in `held_spans`, so that a new span need not read the others.
CREATE TABLE held_traces (
    trace BLOB PRIMARY KEY,
    has_root INTEGER NOT NULL,
    received INTEGER NOT NULL,
    size INTEGER NOT NULL,
    -- How much of a large trace has been recorded, and when.
    size_read INTEGER NOT NULL DEFAULT 0,
    last_read INTEGER NOT NULL DEFAULT 0
) STRICT;

ALTER TABLE held_spans ADD COLUMN size INTEGER NOT NULL DEFAULT 0;
UPDATE held_spans SET size = length(sealed);
INSERT INTO held_traces (trace, has_root, received, size)
SELECT trace, MAX(has_root), MAX(received), SUM(size) FROM held_spans GROUP BY trace;
ALTER TABLE held_spans DROP COLUMN has_root;

-- Rises when names are forgotten. A new policy then no longer has every server load all names again.
ALTER TABLE logs ADD COLUMN names_version INTEGER NOT NULL DEFAULT 0;

CREATE INDEX sign_in_attempts_by_expiry ON sign_in_attempts (expires);
