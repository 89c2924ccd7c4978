-- What one role's calls work on, in a schema of that role's name. It is made before the traps are.

CREATE SCHEMA @own@;

CREATE TABLE @own@.old (
    id serial PRIMARY KEY CHECK (id > 0),
    flake bigint,
    wrapped ids.snowflake,
    uuid uuid,
    object ids.objectid,
    ulid ids.ulid,
    at date
);
CREATE TABLE @own@.lines (
    old_id integer REFERENCES @own@.old,
    number integer GENERATED ALWAYS AS IDENTITY (START 100000000)
);
CREATE VIEW @own@.seen AS SELECT id FROM @own@.old WHERE format('%s', id) <> '';
GRANT SELECT ON @own@.seen TO PUBLIC;
INSERT INTO @own@.old (at) VALUES ('2020-01-01');

CREATE TABLE @own@.narrow (id serial PRIMARY KEY);
INSERT INTO @own@.narrow DEFAULT VALUES;
CREATE TABLE @own@.narrow_child (id integer REFERENCES @own@.narrow);
CREATE MATERIALIZED VIEW @own@.narrow_count AS SELECT count(*) FROM @own@.narrow;

CREATE TABLE @own@.flakes (
    id ids.snowflake PRIMARY KEY DEFAULT ids.snowflake_generate(),
    at timestamptz GENERATED ALWAYS AS (ids.snowflake_timestamp(id)) STORED
) PARTITION BY RANGE (id);
CREATE TABLE @own@.uuids (id uuid) PARTITION BY RANGE (id);
CREATE TABLE @own@.objects (id ids.objectid) PARTITION BY RANGE (id);
CREATE TABLE @own@.ulids (id ids.ulid) PARTITION BY RANGE (id);

-- Only a query can read it.
CREATE FOREIGN TABLE @own@.far (id ids.snowflake DEFAULT ids.snowflake_generate())
SERVER files OPTIONS (filename '/dev/null');
