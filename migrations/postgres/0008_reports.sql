-- The encrypted PDF of each issued report, under the record that prepared it.
CREATE TABLE kept_reports (
    log BIGINT NOT NULL REFERENCES logs,
    report BIGINT NOT NULL,
    sealed BYTEA NOT NULL,
    PRIMARY KEY (log, report)
);

-- The records that a kept report cites. Erasing one of them deletes the file.
CREATE TABLE report_citations (
    log BIGINT NOT NULL REFERENCES logs,
    idx BIGINT NOT NULL,
    report BIGINT NOT NULL,
    PRIMARY KEY (log, idx, report)
);

-- A report expects a shared key to send until it was revoked. It is NULL if that time is not known.
ALTER TABLE sources ADD COLUMN revoked BIGINT;
-- When the person that the key belonged to was erased.
ALTER TABLE sources ADD COLUMN orphaned BIGINT;
