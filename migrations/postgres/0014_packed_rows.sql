-- A new record's header and facts are stored packed: see header.rs and facts.rs in crates/store/src/records. No row
-- changes, and a program that cannot read such rows refuses the database for this migration.

-- The search index tells a record's fields apart. It is built again.
TRUNCATE search_index, search_marks, search_backlog;
