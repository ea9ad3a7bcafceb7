CREATE INDEX records_by_resource ON records (log, resource, occurred, idx) WHERE resource IS NOT NULL;
