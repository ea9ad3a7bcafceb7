-- Records before this index may have an unencrypted summary. A server encrypts those, the newest first.
ALTER TABLE logs ADD COLUMN plain_below BIGINT NOT NULL DEFAULT 0;
UPDATE logs SET plain_below = COALESCE((SELECT MAX(idx) + 1 FROM records WHERE log = logs.id), 0);
