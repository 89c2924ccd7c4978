-- Makes an ID, and prints whether a query by its time finds it through the key.
CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_generate(), item text);
INSERT INTO orders (item) VALUES ('tea');
SET enable_seqscan = off;
SELECT item FROM orders WHERE snowflake_timestamp(id) > now() - interval '1 hour';
EXPLAIN SELECT item FROM orders WHERE snowflake_timestamp(id) > now() - interval '1 hour';
