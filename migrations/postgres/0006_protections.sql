-- What a restore must not take back: withdrawals of access, holds, requests to erase and policies. The journal has a
-- copy of each, and `whosent recover` applies those that this table lacks.
CREATE TABLE protections (
    id BYTEA PRIMARY KEY,
    number BIGINT NOT NULL,
    -- 'made' until it is in the journal, and then 'journalled'. In a backup, one that came during the copy is 'owed'.
    state TEXT NOT NULL,
    -- As a line of the journal.
    entry TEXT NOT NULL
);

CREATE INDEX protections_by_state ON protections (state, number);

-- Filled by the triggers below, so that no code can forget to. Each commit to a log turns these rows into protections.
-- `identity` must be spelled as in crates/store/src/access_changes.rs.
CREATE TABLE access_changes (
    kind TEXT NOT NULL,
    identity TEXT NOT NULL
);

CREATE FUNCTION key_replaced() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES ('key', encode(OLD.key_hash, 'hex'));
    RETURN NULL;
END $$;
CREATE TRIGGER key_replaced AFTER UPDATE OF key_hash ON sources FOR EACH ROW
WHEN (OLD.key_hash IS NOT NULL AND NEW.key_hash IS DISTINCT FROM OLD.key_hash) EXECUTE FUNCTION key_replaced();

CREATE FUNCTION key_deleted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES ('key', encode(OLD.key_hash, 'hex'));
    RETURN NULL;
END $$;
CREATE TRIGGER key_deleted AFTER DELETE ON sources FOR EACH ROW
WHEN (OLD.key_hash IS NOT NULL) EXECUTE FUNCTION key_deleted();

-- A restore ends every session anyway.
CREATE FUNCTION credential_deleted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES ('credential', encode(OLD.secret_hash, 'hex'));
    RETURN NULL;
END $$;
CREATE TRIGGER credential_deleted AFTER DELETE ON credentials FOR EACH ROW
WHEN (OLD.kind <> 'session') EXECUTE FUNCTION credential_deleted();

CREATE FUNCTION password_replaced() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES ('password', OLD.password_hash);
    RETURN NULL;
END $$;
CREATE TRIGGER password_replaced AFTER UPDATE OF password_hash ON accounts FOR EACH ROW
WHEN (OLD.password_hash IS NOT NULL AND NEW.password_hash IS DISTINCT FROM OLD.password_hash) EXECUTE FUNCTION password_replaced();

-- Roles from a provider's claims are written anew at each sign-in, and a recovery ends them all.
CREATE FUNCTION role_deleted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes
    VALUES ('role', OLD.account || '/' || OLD.role || '/' || COALESCE((SELECT name FROM logs WHERE id = OLD.log), ''));
    RETURN NULL;
END $$;
CREATE TRIGGER role_deleted AFTER DELETE ON roles FOR EACH ROW
WHEN (OLD.mapped = 0) EXECUTE FUNCTION role_deleted();

CREATE FUNCTION role_changed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes
    VALUES ('role', OLD.account || '/' || OLD.role || '/' || COALESCE((SELECT name FROM logs WHERE id = OLD.log), ''));
    RETURN NULL;
END $$;
CREATE TRIGGER role_changed AFTER UPDATE OF role, records_from, records_to, held_until ON roles FOR EACH ROW
WHEN (OLD.mapped = 0) EXECUTE FUNCTION role_changed();

CREATE FUNCTION alias_deleted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES ('alias', length(OLD.subject) || '/' || OLD.subject || OLD.issuer);
    RETURN NULL;
END $$;
CREATE TRIGGER alias_deleted AFTER DELETE ON aliases FOR EACH ROW
EXECUTE FUNCTION alias_deleted();

CREATE FUNCTION setting_deleted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES ('setting', OLD.kind || '/' || OLD.name);
    RETURN NULL;
END $$;
CREATE TRIGGER setting_deleted AFTER DELETE ON settings FOR EACH ROW
EXECUTE FUNCTION setting_deleted();

CREATE FUNCTION setting_replaced() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES ('setting', OLD.kind || '/' || OLD.name);
    RETURN NULL;
END $$;
CREATE TRIGGER setting_replaced AFTER UPDATE ON settings FOR EACH ROW
EXECUTE FUNCTION setting_replaced();

-- Without these two settings there is less protection, and they hold no secret. So the journal keeps them whole.
CREATE FUNCTION safeguard_added() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES (NEW.kind, NEW.name);
    RETURN NULL;
END $$;
CREATE TRIGGER safeguard_added AFTER INSERT ON settings FOR EACH ROW
WHEN (NEW.kind IN ('anchor', 'gateway rules')) EXECUTE FUNCTION safeguard_added();

CREATE FUNCTION safeguard_replaced() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES (NEW.kind, NEW.name);
    RETURN NULL;
END $$;
CREATE TRIGGER safeguard_replaced AFTER UPDATE ON settings FOR EACH ROW
WHEN (NEW.kind IN ('anchor', 'gateway rules')) EXECUTE FUNCTION safeguard_replaced();

-- From then on an admin needs approvals, so this withdraws their freedom to act alone.
CREATE FUNCTION supervision_begun() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO access_changes VALUES ('supervision', CAST(OLD.id AS TEXT));
    RETURN NULL;
END $$;
CREATE TRIGGER supervision_begun AFTER UPDATE OF has_held_compliance ON accounts FOR EACH ROW
WHEN (OLD.has_held_compliance = 0) EXECUTE FUNCTION supervision_begun();
