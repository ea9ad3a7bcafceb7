-- The encrypted PDF of each issued report, under the record that prepared it.
CREATE TABLE kept_reports (
    log INTEGER NOT NULL REFERENCES logs,
    report INTEGER NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (log, report)
) STRICT;

-- The records that a kept report cites. Erasing one of them deletes the file.
CREATE TABLE report_citations (
    log INTEGER NOT NULL REFERENCES logs,
    idx INTEGER NOT NULL,
    report INTEGER NOT NULL,
    PRIMARY KEY (log, idx, report)
) STRICT;

-- A report expects a shared key to send until it was revoked. It is NULL if that time is not known.
ALTER TABLE sources ADD COLUMN revoked INTEGER;
-- When the person that the key belonged to was erased.
ALTER TABLE sources ADD COLUMN orphaned INTEGER;
