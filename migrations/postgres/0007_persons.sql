-- The part that holds the pseudonyms of the people whom a record affects.
ALTER TABLE records ADD COLUMN about BYTEA;

CREATE INDEX records_of_correction ON records (log, idx) WHERE kind = 'correction';

-- Who each pseudonym stands for, as encrypted JSON. A pseudonym is random, so it means nothing once its row is gone.
CREATE TABLE affected_persons (
    pseudonym TEXT PRIMARY KEY,
    -- The log, and the size that it had, when the row last changed.
    log BIGINT NOT NULL REFERENCES logs,
    since BIGINT NOT NULL,
    sealed BYTEA NOT NULL
);

CREATE INDEX affected_persons_by_change ON affected_persons (log, since);

-- Finds an affected person by a keyed hash of their subject or of an e-mail address.
CREATE TABLE affected_keys (
    key BYTEA NOT NULL,
    pseudonym TEXT NOT NULL,
    PRIMARY KEY (key, pseudonym)
);

CREATE INDEX affected_keys_by_person ON affected_keys (pseudonym);

-- Derived from each `about` part, like the search columns.
CREATE TABLE affected_records (
    log BIGINT NOT NULL,
    idx BIGINT NOT NULL,
    pseudonym TEXT NOT NULL,
    -- The first record of its group.
    head BIGINT NOT NULL,
    PRIMARY KEY (log, idx, pseudonym)
);

CREATE INDEX affected_records_by_person ON affected_records (pseudonym, log);

-- With these two, a server loads only the names that are new to it. Each is a size of the log.
ALTER TABLE names ADD COLUMN since BIGINT NOT NULL DEFAULT 0;
ALTER TABLE logs ADD COLUMN names_changed BIGINT NOT NULL DEFAULT 0;
CREATE INDEX names_by_change ON names (log, since);
CREATE INDEX names_by_folded_subject ON names (log, lower(subject));

-- In lower case, and only if the provider said that it is verified.
ALTER TABLE accounts ADD COLUMN email TEXT;
CREATE INDEX accounts_by_email ON accounts (email) WHERE email IS NOT NULL;

-- 1 if an admin was handed its newest invitation link, and so may have chosen its password.
ALTER TABLE accounts ADD COLUMN admin_had_link BIGINT NOT NULL DEFAULT 0;

-- The newest record of each session whose id is stored masked, by the keyed tag at the end of that id.
CREATE TABLE masked_sessions (
    log BIGINT NOT NULL,
    tag TEXT NOT NULL,
    idx BIGINT NOT NULL,
    PRIMARY KEY (log, tag)
);

INSERT INTO masked_sessions
SELECT log, substr(session, length(session) - 12), MAX(idx) FROM records WHERE session LIKE '%~____________' GROUP BY 1, 2;

-- Finds the records of look-ups by a keyed hash of the person who was looked at.
CREATE TABLE lookups (
    person BYTEA NOT NULL,
    log BIGINT NOT NULL REFERENCES logs,
    idx BIGINT NOT NULL,
    time BIGINT NOT NULL,
    purpose TEXT NOT NULL,
    -- 0 for the operator.
    account BIGINT NOT NULL,
    PRIMARY KEY (person, log, idx)
);

-- The free text that an account has opened, by a keyed hash of its session.
CREATE TABLE opened_texts (
    log BIGINT NOT NULL REFERENCES logs,
    account BIGINT NOT NULL,
    place BYTEA NOT NULL,
    expires BIGINT NOT NULL,
    -- The grant that it was opened under, if the policy asks for one.
    request BIGINT,
    -- Of the log when it was opened. Later records can be about other people.
    size BIGINT NOT NULL,
    PRIMARY KEY (log, account, place)
);

-- The parts that an erasure left for someone to decide on, since they only may be the person's.
CREATE TABLE erasure_candidates (
    log BIGINT NOT NULL REFERENCES logs,
    request BIGINT NOT NULL,
    idx BIGINT NOT NULL,
    part TEXT NOT NULL,
    -- Where the name stands in the part's text. Both are NULL if the part is only in a session of the person.
    first_byte BIGINT,
    end_byte BIGINT,
    -- The account that last read it, or 0 for the operator.
    read_by BIGINT,
    PRIMARY KEY (log, request, idx, part)
);
