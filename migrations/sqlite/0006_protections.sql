-- What a restore must not take back: withdrawals of access, holds, requests to erase and policies. The journal has a
-- copy of each, and `whosent recover` applies those that this table lacks.
CREATE TABLE protections (
    id BLOB PRIMARY KEY,
    number INTEGER NOT NULL,
    -- 'made' until it is in the journal, and then 'journalled'. In a backup, one that came during the copy is 'owed'.
    state TEXT NOT NULL,
    -- As a line of the journal.
    entry TEXT NOT NULL
) STRICT;

CREATE INDEX protections_by_state ON protections (state, number);

-- Filled by the triggers below, so that no code can forget to. Each commit to a log turns these rows into protections.
-- `identity` must be spelled as in crates/store/src/access_changes.rs.
CREATE TABLE access_changes (
    kind TEXT NOT NULL,
    identity TEXT NOT NULL
) STRICT;

CREATE TRIGGER key_replaced AFTER UPDATE OF key_hash ON sources
WHEN OLD.key_hash IS NOT NULL AND NEW.key_hash IS NOT OLD.key_hash
BEGIN INSERT INTO access_changes VALUES ('key', lower(hex(OLD.key_hash))); END;

CREATE TRIGGER key_deleted AFTER DELETE ON sources WHEN OLD.key_hash IS NOT NULL
BEGIN INSERT INTO access_changes VALUES ('key', lower(hex(OLD.key_hash))); END;

-- A restore ends every session anyway.
CREATE TRIGGER credential_deleted AFTER DELETE ON credentials WHEN OLD.kind <> 'session'
BEGIN INSERT INTO access_changes VALUES ('credential', lower(hex(OLD.secret_hash))); END;

CREATE TRIGGER password_replaced AFTER UPDATE OF password_hash ON accounts
WHEN OLD.password_hash IS NOT NULL AND NEW.password_hash IS NOT OLD.password_hash
BEGIN INSERT INTO access_changes VALUES ('password', OLD.password_hash); END;

-- Roles from a provider's claims are written anew at each sign-in, and a recovery ends them all.
CREATE TRIGGER role_deleted AFTER DELETE ON roles WHEN OLD.mapped = 0
BEGIN
    INSERT INTO access_changes
    VALUES ('role', OLD.account || '/' || OLD.role || '/' || COALESCE((SELECT name FROM logs WHERE id = OLD.log), ''));
END;

CREATE TRIGGER role_changed AFTER UPDATE OF role, records_from, records_to, held_until ON roles WHEN OLD.mapped = 0
BEGIN
    INSERT INTO access_changes
    VALUES ('role', OLD.account || '/' || OLD.role || '/' || COALESCE((SELECT name FROM logs WHERE id = OLD.log), ''));
END;

CREATE TRIGGER alias_deleted AFTER DELETE ON aliases
BEGIN INSERT INTO access_changes VALUES ('alias', length(OLD.subject) || '/' || OLD.subject || OLD.issuer); END;

CREATE TRIGGER setting_deleted AFTER DELETE ON settings
BEGIN INSERT INTO access_changes VALUES ('setting', OLD.kind || '/' || OLD.name); END;

CREATE TRIGGER setting_replaced AFTER UPDATE ON settings
BEGIN INSERT INTO access_changes VALUES ('setting', OLD.kind || '/' || OLD.name); END;

-- Without these two settings there is less protection, and they hold no secret. So the journal keeps them whole.
CREATE TRIGGER safeguard_added AFTER INSERT ON settings WHEN NEW.kind IN ('anchor', 'gateway rules')
BEGIN INSERT INTO access_changes VALUES (NEW.kind, NEW.name); END;

CREATE TRIGGER safeguard_replaced AFTER UPDATE ON settings WHEN NEW.kind IN ('anchor', 'gateway rules')
BEGIN INSERT INTO access_changes VALUES (NEW.kind, NEW.name); END;

-- From then on an admin needs approvals, so this withdraws their freedom to act alone.
CREATE TRIGGER supervision_begun AFTER UPDATE OF has_held_compliance ON accounts WHEN OLD.has_held_compliance = 0
BEGIN INSERT INTO access_changes VALUES ('supervision', CAST(OLD.id AS TEXT)); END;
