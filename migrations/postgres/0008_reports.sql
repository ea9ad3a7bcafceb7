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
