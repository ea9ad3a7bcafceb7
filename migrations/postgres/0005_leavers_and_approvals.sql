-- What a provider last said of each of its people.
CREATE TABLE confirmations (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    -- Encrypted, as is the token.
    claims BYTEA,
    -- After this the person counts as unconfirmed, and nothing of theirs works.
    expires BIGINT NOT NULL,
    refresh_token BYTEA,
    -- When the provider is next asked. NULL without a refresh token.
    due BIGINT,
    -- Until then one server is asking, and no other may use the token.
    leased_until BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (issuer, subject)
);

CREATE INDEX confirmations_by_due ON confirmations (due) WHERE due IS NOT NULL;

-- Those who have an account get 12 hours from the newest record to sign in again.
INSERT INTO confirmations (issuer, subject, expires)
SELECT issuer, subject, (SELECT MAX(last_recorded) FROM logs) + 43200000000 FROM accounts WHERE issuer IS NOT NULL;

-- A keyed hash of the `sid` of the provider's session, by which a logout finds this one.
ALTER TABLE credentials ADD COLUMN provider_session BYTEA;
CREATE INDEX credentials_by_provider_session ON credentials (provider_session) WHERE provider_session IS NOT NULL;

-- 1 if the account has ever held `compliance`. Taking the role away must not free an admin from approvals.
ALTER TABLE accounts ADD COLUMN has_held_compliance BIGINT NOT NULL DEFAULT 0;
UPDATE accounts SET has_held_compliance = 1 WHERE id IN (SELECT account FROM roles WHERE role = 'compliance');
