-- The part that holds the pseudonyms of the people whom a record affects.
ALTER TABLE records ADD COLUMN about BLOB;

CREATE INDEX records_of_correction ON records (log, idx) WHERE kind = 'correction';

-- Who each pseudonym stands for, as encrypted JSON. A pseudonym is random, so it means nothing once its row is gone.
CREATE TABLE affected_persons (
    pseudonym TEXT PRIMARY KEY,
    -- The log, and the size that it had, when the row last changed.
    log INTEGER NOT NULL REFERENCES logs,
    since INTEGER NOT NULL,
    sealed BLOB NOT NULL
) STRICT;

CREATE INDEX affected_persons_by_change ON affected_persons (log, since);

-- Finds an affected person by a keyed hash of their subject or of an e-mail address.
CREATE TABLE affected_keys (
    key BLOB NOT NULL,
    pseudonym TEXT NOT NULL,
    PRIMARY KEY (key, pseudonym)
) STRICT;

CREATE INDEX affected_keys_by_person ON affected_keys (pseudonym);

-- Derived from each `about` part, like the search columns.
CREATE TABLE affected_records (
    log INTEGER NOT NULL,
    idx INTEGER NOT NULL,
    pseudonym TEXT NOT NULL,
    -- The first record of its group.
    head INTEGER NOT NULL,
    PRIMARY KEY (log, idx, pseudonym)
) STRICT;

CREATE INDEX affected_records_by_person ON affected_records (pseudonym, log);

-- With these two, a server loads only the names that are new to it. Each is a size of the log.
ALTER TABLE names ADD COLUMN since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE logs ADD COLUMN names_changed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX names_by_change ON names (log, since);
CREATE INDEX names_by_folded_subject ON names (log, lower(subject));

-- In lower case, and only if the provider said that it is verified.
ALTER TABLE accounts ADD COLUMN email TEXT;
CREATE INDEX accounts_by_email ON accounts (email) WHERE email IS NOT NULL;

-- 1 if an admin was handed its newest invitation link, and so may have chosen its password.
ALTER TABLE accounts ADD COLUMN admin_had_link INTEGER NOT NULL DEFAULT 0;

-- The newest record of each session whose id is stored masked, by the keyed tag at the end of that id.
CREATE TABLE masked_sessions (
    log INTEGER NOT NULL,
    tag TEXT NOT NULL,
    idx INTEGER NOT NULL,
    PRIMARY KEY (log, tag)
) STRICT;

INSERT INTO masked_sessions
SELECT log, substr(session, length(session) - 12), MAX(idx) FROM records WHERE session LIKE '%~____________' GROUP BY 1, 2;

-- Finds the records of look-ups by a keyed hash of the person who was looked at.
CREATE TABLE lookups (
    person BLOB NOT NULL,
    log INTEGER NOT NULL REFERENCES logs,
    idx INTEGER NOT NULL,
    time INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    -- 0 for the operator.
    account INTEGER NOT NULL,
    PRIMARY KEY (person, log, idx)
) STRICT;

-- The free text that an account has opened, by a keyed hash of its session.
CREATE TABLE opened_texts (
    log INTEGER NOT NULL REFERENCES logs,
    account INTEGER NOT NULL,
    place BLOB NOT NULL,
    expires INTEGER NOT NULL,
    -- The grant that it was opened under, if the policy asks for one.
    request INTEGER,
    -- Of the log when it was opened. Later records can be about other people.
    size INTEGER NOT NULL,
    PRIMARY KEY (log, account, place)
) STRICT;

-- The parts that an erasure left for someone to decide on, since they only may be the person's.
CREATE TABLE erasure_candidates (
    log INTEGER NOT NULL REFERENCES logs,
    request INTEGER NOT NULL,
    idx INTEGER NOT NULL,
    part TEXT NOT NULL,
    -- Where the name stands in the part's text. Both are NULL if the part is only in a session of the person.
    first_byte INTEGER,
    end_byte INTEGER,
    -- The account that last read it, or 0 for the operator.
    read_by INTEGER,
    PRIMARY KEY (log, request, idx, part)
) STRICT;

-- Made-up sizes, like those of the other indexes.
INSERT INTO sqlite_stat1 VALUES
    ('records', 'records_of_correction', '100 50 1'),
    ('affected_records', 'sqlite_autoindex_affected_records_1', '10000000 5000000 1 1'),
    ('affected_records', 'affected_records_by_person', '10000000 20 20');
ANALYZE sqlite_schema;
