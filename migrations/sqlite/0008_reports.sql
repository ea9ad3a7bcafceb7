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
