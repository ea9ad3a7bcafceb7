-- As in migrations/sqlite, where it is explained.
UPDATE records SET further_refs = split_part(further_refs, ' ', 1) WHERE further_refs LIKE '% %';
ALTER TABLE records RENAME COLUMN further_refs TO second_ref;
