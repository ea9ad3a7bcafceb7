-- The same tables as in migrations/sqlite, where each is explained.

CREATE TABLE installation (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    name TEXT NOT NULL,
    keys_fingerprint BYTEA NOT NULL
);

CREATE TABLE logs (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    first_key TEXT NOT NULL,
    checkpoint TEXT NOT NULL,
    frontier BYTEA NOT NULL,
    last_leaf BYTEA NOT NULL,
    last_recorded BIGINT NOT NULL,
    redaction_version BIGINT NOT NULL DEFAULT 0,
    counted BIGINT NOT NULL DEFAULT 0,
    successor BIGINT,
    predecessors BIGINT NOT NULL
);

CREATE TABLE records (
    log BIGINT NOT NULL,
    idx BIGINT NOT NULL,

    kind TEXT NOT NULL,
    recorded BIGINT NOT NULL,
    occurred BIGINT NOT NULL,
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
    cause BIGINT,
    further_refs TEXT,

    event_key BYTEA,
    call_key BYTEA,
    fingerprint BYTEA,

    header BYTEA NOT NULL,
    signature BYTEA NOT NULL,
    hashes BYTEA NOT NULL,

    facts BYTEA,
    person BYTEA,
    summary BYTEA,
    proof BYTEA,
    digest BYTEA,
    detail BYTEA,
    transport BYTEA,
    removed TEXT,

    PRIMARY KEY (log, idx)
);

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
    log BIGINT NOT NULL REFERENCES logs,
    name TEXT NOT NULL,
    key_hash BYTEA UNIQUE,
    subject TEXT,
    issuer TEXT,
    account BIGINT,
    created BIGINT NOT NULL,
    PRIMARY KEY (log, name)
);

CREATE TABLE accounts (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    password_hash TEXT,
    issuer TEXT,
    subject TEXT,
    full_name TEXT,
    UNIQUE (issuer, subject)
);

CREATE TABLE roles (
    account BIGINT NOT NULL REFERENCES accounts,
    role TEXT NOT NULL,
    log BIGINT REFERENCES logs,
    records_from BIGINT,
    records_to BIGINT,
    held_until BIGINT,
    mapped BIGINT NOT NULL
);

CREATE INDEX roles_by_account ON roles (account);

CREATE TABLE credentials (
    secret_hash BYTEA PRIMARY KEY,
    kind TEXT NOT NULL,
    account BIGINT NOT NULL REFERENCES accounts,
    created BIGINT NOT NULL,
    expires BIGINT NOT NULL
);

CREATE INDEX credentials_by_account ON credentials (account);

CREATE TABLE sign_in_attempts (
    counter BYTEA PRIMARY KEY,
    attempts BIGINT NOT NULL,
    expires BIGINT NOT NULL
);

CREATE TABLE settings (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    sealed BYTEA NOT NULL,
    PRIMARY KEY (kind, name)
);

CREATE TABLE tickets (
    place BYTEA PRIMARY KEY,
    sealed BYTEA NOT NULL,
    expires BIGINT NOT NULL
);

CREATE INDEX tickets_by_expiry ON tickets (expires);

CREATE TABLE directives (
    log BIGINT NOT NULL REFERENCES logs,
    idx BIGINT NOT NULL,
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    agent TEXT NOT NULL,
    given BIGINT NOT NULL,
    ends BIGINT NOT NULL,
    revoked BIGINT,
    PRIMARY KEY (log, idx)
);

CREATE INDEX directives_by_person ON directives (subject, issuer, given);

CREATE TABLE aliases (
    subject TEXT NOT NULL,
    issuer TEXT NOT NULL,
    person BIGINT NOT NULL,
    PRIMARY KEY (subject, issuer)
);

CREATE INDEX aliases_by_person ON aliases (person);

CREATE TABLE names (
    log BIGINT NOT NULL REFERENCES logs,
    subject TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (log, subject, name)
);

CREATE TABLE cases (
    log BIGINT NOT NULL REFERENCES logs,
    kind TEXT NOT NULL,
    idx BIGINT NOT NULL,
    sealed BYTEA NOT NULL,
    PRIMARY KEY (log, kind, idx)
);

CREATE TABLE openings (
    log BIGINT NOT NULL REFERENCES logs,
    idx BIGINT NOT NULL,
    opened BIGINT NOT NULL,
    request BIGINT NOT NULL,
    time BIGINT NOT NULL,
    PRIMARY KEY (log, idx)
);

CREATE TABLE notices (
    log BIGINT NOT NULL REFERENCES logs,
    idx BIGINT NOT NULL,
    event TEXT NOT NULL,
    count BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    due BIGINT NOT NULL,
    PRIMARY KEY (log, idx)
);

CREATE TABLE held_spans (
    trace BYTEA NOT NULL,
    has_root BIGINT NOT NULL,
    received BIGINT NOT NULL,
    sealed BYTEA NOT NULL
);

CREATE INDEX held_spans_by_trace ON held_spans (trace, received);

CREATE INDEX records_of_rotation ON records (log, idx) WHERE kind = 'key_rotation';

CREATE TABLE anchors (
    log BIGINT NOT NULL REFERENCES logs,
    service TEXT NOT NULL,
    size BIGINT NOT NULL,
    anchor TEXT NOT NULL,
    PRIMARY KEY (log, service, size)
);

CREATE TABLE anchorings (
    log BIGINT NOT NULL REFERENCES logs,
    service TEXT NOT NULL,
    due BIGINT NOT NULL,
    size BIGINT NOT NULL DEFAULT 0,
    time BIGINT,
    longest_wait BIGINT,
    failures BIGINT NOT NULL DEFAULT 0,
    problem TEXT,
    is_conflict BIGINT NOT NULL DEFAULT 0,
    takes_retired_key BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (log, service)
);

CREATE TABLE jobs (
    name TEXT PRIMARY KEY,
    due BIGINT NOT NULL,
    succeeded BIGINT
);

CREATE TABLE tallies (
    log BIGINT NOT NULL,
    quarters BIGINT NOT NULL,
    facet TEXT NOT NULL,
    value TEXT NOT NULL,
    is_action BIGINT NOT NULL,
    start BIGINT NOT NULL,
    count BIGINT NOT NULL,
    PRIMARY KEY (log, quarters, facet, value, is_action, start)
);

CREATE TABLE event_index (
    log BIGINT NOT NULL,
    is_settled BIGINT NOT NULL,
    prefix BIGINT NOT NULL,
    idx BIGINT NOT NULL,
    PRIMARY KEY (log, is_settled, prefix, idx)
);
