-- @always

-- From here on there are bodies, and a name without a schema is the server's own again.
SET LOCAL search_path = pg_catalog, pg_temp;
