-- A new record's header and facts are stored packed: see header.rs and facts.rs in crates/store/src/records. No row
-- changes, and a program that cannot read such rows refuses the database for this migration.

-- The search index tells a record's fields apart. It is built again.
DROP TABLE search_index;
CREATE VIRTUAL TABLE search_index USING fts5 (codes, detail = none, columnsize = 0, tokenize = ascii);
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1);
INSERT INTO search_index (search_index, rank) VALUES ('pgsz', 1000);
DELETE FROM search_marks;
DELETE FROM search_backlog;
