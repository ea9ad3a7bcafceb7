CREATE INDEX records_by_resource ON records (log, resource, occurred, idx) WHERE resource IS NOT NULL;

-- A made-up size, like those of the other indexes: a resource has more records than a session, and fewer than a person.
INSERT INTO sqlite_stat1 VALUES ('records', 'records_by_resource', '10000000 5000000 1000 1 1');
ANALYZE sqlite_schema;
