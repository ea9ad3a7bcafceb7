-- A record names the token or directive that it relies on first or second among its references, so only those two are
-- searched for. The column stays text, since changing its type would rewrite the whole table.
UPDATE records SET further_refs = substr(further_refs, 1, instr(further_refs, ' ') - 1)
WHERE further_refs IS NOT NULL AND further_refs LIKE '% %';
ALTER TABLE records RENAME COLUMN further_refs TO second_ref;
