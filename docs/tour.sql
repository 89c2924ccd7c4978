CREATE EXTENSION idmint;

-- Each server that writes needs a node of its own.
SET idmint.node_id = 7;

CREATE TABLE orders (
    id     bigint PRIMARY KEY DEFAULT snowflake_generate(),
    sony   bigint DEFAULT sonyflake_generate(),
    public uuid   DEFAULT uuidv7_generate(),
    item   text
);
INSERT INTO orders (item) VALUES ('tea'), ('milk'), ('honey');

-- A Snowflake says when and where it was made.
SELECT item, id, parts.* FROM orders, snowflake_parts(id) AS parts;

-- So does a Sonyflake, with longer ticks and more nodes.
SELECT item, sony, parts.* FROM orders, sonyflake_parts(sony) AS parts;

-- A UUIDv7 needs no node.
SELECT item, public, uuidv7_timestamp(public), uuidv7_counter(public) FROM orders;

-- The primary key answers "when".
SELECT count(*) FROM orders WHERE snowflake_timestamp(id) > now() - interval '1 hour';
