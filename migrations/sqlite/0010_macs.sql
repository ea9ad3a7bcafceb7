-- A MAC of each row that lets someone in, so that nobody can make one up without the keys. The program fills these in
-- when it first opens the database.
ALTER TABLE accounts ADD COLUMN password_mac BLOB;
ALTER TABLE roles ADD COLUMN mac BLOB;
ALTER TABLE credentials ADD COLUMN mac BLOB;
ALTER TABLE sources ADD COLUMN mac BLOB;
