CREATE TABLE orders (
    id snowflake PRIMARY KEY DEFAULT snowflake_generate(),
    post ulid NOT NULL DEFAULT ulid_generate(),
    buyer typeid NOT NULL DEFAULT typeid_generate('user')
);
