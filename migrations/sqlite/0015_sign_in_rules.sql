-- Without the rules for signing in there can be less protection, so the journal keeps them too.
CREATE TRIGGER sign_in_rules_added AFTER INSERT ON settings WHEN NEW.kind = 'sign-in rules'
BEGIN INSERT INTO access_changes VALUES (NEW.kind, NEW.name); END;

CREATE TRIGGER sign_in_rules_replaced AFTER UPDATE ON settings WHEN NEW.kind = 'sign-in rules'
BEGIN INSERT INTO access_changes VALUES (NEW.kind, NEW.name); END;
