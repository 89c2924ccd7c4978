-- @always

-- The next files declare types, and functions that are written in C. They name every function and
-- operator with its exact arguments, so no overload can take its place. They can therefore leave
-- out the extension's schema.
SET LOCAL search_path = @extschema@, pg_temp;
