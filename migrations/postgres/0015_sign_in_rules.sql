-- Without the rules for signing in there can be less protection, so the journal keeps them too.
CREATE TRIGGER sign_in_rules_set AFTER INSERT OR UPDATE ON settings FOR EACH ROW
WHEN (NEW.kind = 'sign-in rules') EXECUTE FUNCTION safeguard_added();
