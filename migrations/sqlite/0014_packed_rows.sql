-- A new record's header and facts are stored packed: see header.rs and facts.rs in crates/store/src/records. No row
-- changes. This migration is here so that a program which cannot read such rows refuses the database.
SELECT 1;
