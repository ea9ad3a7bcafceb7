-- Times are microseconds since 1970 in UTC. migrations/postgres holds the same tables.

CREATE TABLE installation (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    name TEXT NOT NULL,
    -- Tells the right key files from others. The keys themselves are never in the database.
    keys_fingerprint BLOB NOT NULL
) STRICT;

-- A log's head. Whoever appends holds this row's lock.
CREATE TABLE logs (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    first_key TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    frontier BLOB NOT NULL,
    last_leaf BLOB NOT NULL,
    last_recorded INTEGER NOT NULL,
    -- Rises when the policy or the known names change.
    redaction_version INTEGER NOT NULL DEFAULT 0,
    -- How many of its records are in `tallies`.
    counted INTEGER NOT NULL DEFAULT 0,
    -- Of a log that was closed after a loss: its system's present log.
    successor INTEGER,
    -- How many of its system's logs were closed before it.
    predecessors INTEGER NOT NULL
) STRICT;

CREATE TABLE records (
    log INTEGER NOT NULL,
    idx INTEGER NOT NULL,

    -- Search columns. They are derived from the signed bytes, and `whosent check` compares the two.
    kind TEXT NOT NULL,
    recorded INTEGER NOT NULL,
    occurred INTEGER NOT NULL,
    subject TEXT,
    issuer TEXT,
    source TEXT,
    session TEXT,
    agents TEXT,
    recipient TEXT,
    tool TEXT,
    resource TEXT,
    trace TEXT,
    gap TEXT,
    outcome TEXT,
    attribution TEXT,
    authorisation TEXT,
    -- The first of its refs, and the others joined by spaces.
    cause INTEGER,
    further_refs TEXT,

    -- Keyed hashes of the source's ids and of the whole event. They outlive the parts, so nothing is stored twice.
    event_key BLOB,
    call_key BLOB,
    fingerprint BLOB,

    header BLOB NOT NULL,
    signature BLOB NOT NULL,
    -- The leaf hash, then the hash of each larger subtree that this leaf completes.
    hashes BLOB NOT NULL,

    -- Each part is its salt followed by its data. The last four are encrypted.
    facts BLOB,
    person BLOB,
    summary BLOB,
    proof BLOB,
    digest BLOB,
    detail BLOB,
    transport BLOB,
    -- For each part that is gone, "PART:REASON:INDEX " with the index of its removal.
    removed TEXT,

    PRIMARY KEY (log, idx)
) STRICT;

CREATE INDEX records_by_occurred ON records (log, occurred, idx);
CREATE INDEX records_by_recorded ON records (log, recorded, idx);
CREATE INDEX records_by_subject ON records (log, subject, occurred, idx) WHERE subject IS NOT NULL;
CREATE INDEX records_by_session ON records (log, session, occurred, idx) WHERE session IS NOT NULL;
CREATE INDEX records_by_tool ON records (log, tool, occurred, idx) WHERE tool IS NOT NULL;
CREATE INDEX records_by_trace ON records (log, trace, occurred, idx) WHERE trace IS NOT NULL;
CREATE INDEX records_by_recipient ON records (log, recipient, idx) WHERE recipient IS NOT NULL;
CREATE INDEX records_by_cause ON records (log, cause) WHERE cause IS NOT NULL;
CREATE INDEX records_by_further_refs ON records (log, further_refs) WHERE further_refs IS NOT NULL;
CREATE INDEX records_by_call ON records (log, call_key) WHERE call_key IS NOT NULL;

CREATE TABLE sources (
    log INTEGER NOT NULL REFERENCES logs,
    name TEXT NOT NULL,
    -- NULL once the key is revoked. The row stays, so that the name keeps its meaning in old records.
    key_hash BLOB UNIQUE,
    subject TEXT,
    -- These two are set for the key of a machine that its person connected.
    issuer TEXT,
    account INTEGER,
    created INTEGER NOT NULL,
    PRIMARY KEY (log, name)
) STRICT;

CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    -- NULL until an invitation is accepted.
    password_hash TEXT,
    -- All three are NULL for a local account.
    issuer TEXT,
    subject TEXT,
    full_name TEXT,
    UNIQUE (issuer, subject)
) STRICT;

CREATE TABLE roles (
    account INTEGER NOT NULL REFERENCES accounts,
    role TEXT NOT NULL,
    -- NULL stands for every system.
    log INTEGER REFERENCES logs,
    records_from INTEGER,
    records_to INTEGER,
    held_until INTEGER,
    -- 1 if a provider's claims gave it, at the last sign-in.
    mapped INTEGER NOT NULL
) STRICT;

CREATE INDEX roles_by_account ON roles (account);

-- Invitations, sessions and API tokens, each known by the hash of its secret alone.
CREATE TABLE credentials (
    secret_hash BLOB PRIMARY KEY,
    kind TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES accounts,
    created INTEGER NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE INDEX credentials_by_account ON credentials (account);

CREATE TABLE sign_in_attempts (
    counter BLOB PRIMARY KEY,
    attempts INTEGER NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

-- Issuers, agents, upstreams, anchors, webhooks and the gateway's rules, each as encrypted JSON.
CREATE TABLE settings (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (kind, name)
) STRICT;

-- Sign-ins under way, OAuth codes, refresh tokens and self-registered clients, each under a keyed hash.
CREATE TABLE tickets (
    place BLOB PRIMARY KEY,
    sealed BLOB NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE INDEX tickets_by_expiry ON tickets (expires);

-- Finds a person's directives. Their text is in the records.
CREATE TABLE directives (
    log INTEGER NOT NULL REFERENCES logs,
    idx INTEGER NOT NULL,
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    agent TEXT NOT NULL,
    given INTEGER NOT NULL,
    ends INTEGER NOT NULL,
    revoked INTEGER,
    PRIMARY KEY (log, idx)
) STRICT;

CREATE INDEX directives_by_person ON directives (subject, issuer, given);

CREATE TABLE aliases (
    subject TEXT NOT NULL,
    -- Empty for an identity that records name with no issuer.
    issuer TEXT NOT NULL,
    -- The same for all of one person's identities.
    person INTEGER NOT NULL,
    PRIMARY KEY (subject, issuer)
) STRICT;

CREATE INDEX aliases_by_person ON aliases (person);

-- The persons on a system's records, whose names are masked in its texts.
CREATE TABLE names (
    log INTEGER NOT NULL REFERENCES logs,
    subject TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (log, subject, name)
) STRICT;

-- Each `Case`, such as a policy, grant, hold or incident file, as encrypted JSON under the record that began it.
CREATE TABLE cases (
    log INTEGER NOT NULL REFERENCES logs,
    kind TEXT NOT NULL,
    idx INTEGER NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (log, kind, idx)
) STRICT;

-- Finds the access records by the record that was read.
CREATE TABLE openings (
    log INTEGER NOT NULL REFERENCES logs,
    idx INTEGER NOT NULL,
    opened INTEGER NOT NULL,
    request INTEGER NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (log, idx)
) STRICT;

-- What a webhook has yet to be told.
CREATE TABLE notices (
    log INTEGER NOT NULL REFERENCES logs,
    idx INTEGER NOT NULL,
    event TEXT NOT NULL,
    count INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    due INTEGER NOT NULL,
    PRIMARY KEY (log, idx)
) STRICT;

-- Spans that wait for the rest of their trace, as encrypted JSON under a keyed hash of its id.
CREATE TABLE held_spans (
    trace BLOB NOT NULL,
    has_root INTEGER NOT NULL,
    received INTEGER NOT NULL,
    sealed BLOB NOT NULL
) STRICT;

CREATE INDEX held_spans_by_trace ON held_spans (trace, received);

-- Finds the few records that every bundle holds.
CREATE INDEX records_of_rotation ON records (log, idx) WHERE kind = 'key_rotation';

-- What a witness or Rekor signed. The service is a witness's verifier key, or a Rekor's URL.
CREATE TABLE anchors (
    log INTEGER NOT NULL REFERENCES logs,
    service TEXT NOT NULL,
    size INTEGER NOT NULL,
    -- As a bundle holds it.
    anchor TEXT NOT NULL,
    PRIMARY KEY (log, service, size)
) STRICT;

-- How each log stands with each service.
CREATE TABLE anchorings (
    log INTEGER NOT NULL REFERENCES logs,
    service TEXT NOT NULL,
    due INTEGER NOT NULL,
    -- Of its newest anchor, with the time that the service signed.
    size INTEGER NOT NULL DEFAULT 0,
    time INTEGER,
    -- The longest that a record waited for an anchor, among those that this service was the first to anchor.
    longest_wait INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    problem TEXT,
    is_conflict INTEGER NOT NULL DEFAULT 0,
    takes_retired_key INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (log, service)
) STRICT;

-- When each scheduled job is next to run, on whichever server asks first.
CREATE TABLE jobs (
    name TEXT PRIMARY KEY,
    due INTEGER NOT NULL,
    succeeded INTEGER
) STRICT;

-- How many records have each value of a search column, in each quarter of an hour and again in each day.
CREATE TABLE tallies (
    log INTEGER NOT NULL,
    -- 1 or 96.
    quarters INTEGER NOT NULL,
    facet TEXT NOT NULL,
    value TEXT NOT NULL,
    is_action INTEGER NOT NULL,
    -- In quarters since the year 1.
    start INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (log, quarters, facet, value, is_action, start)
) STRICT, WITHOUT ROWID;

-- Finds a record by the start of its `event_key`. New rows are not settled, so that they lie in a few pages.
CREATE TABLE event_index (
    log INTEGER NOT NULL,
    is_settled INTEGER NOT NULL,
    prefix INTEGER NOT NULL,
    idx INTEGER NOT NULL,
    PRIMARY KEY (log, is_settled, prefix, idx)
) STRICT, WITHOUT ROWID;

-- Left to itself, the planner takes a log for ten rows, and scans it to find one session. These made-up sizes give a new
-- database the plans of a large one. Each is the rows in all, and then the rows that share each further column.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES
    ('records', 'sqlite_autoindex_records_1', '10000000 5000000 1'),
    ('records', 'records_by_occurred', '10000000 5000000 1 1'),
    ('records', 'records_by_recorded', '10000000 5000000 50 1'),
    ('records', 'records_by_subject', '10000000 5000000 10000 1 1'),
    ('records', 'records_by_session', '10000000 5000000 20 1 1'),
    ('records', 'records_by_tool', '10000000 5000000 100000 1 1'),
    ('records', 'records_by_trace', '10000000 5000000 20 1 1'),
    ('records', 'records_by_recipient', '100000 50000 1000 1'),
    ('records', 'records_by_cause', '5000000 2500000 1'),
    ('records', 'records_by_further_refs', '100000 50000 2'),
    ('records', 'records_by_call', '10000000 5000000 2'),
    ('records', 'records_of_rotation', '10 5 1');
