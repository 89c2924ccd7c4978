-- What a statement calls that was planned under 0.2.0, and is still running when that is updated. Each keeps its language,
-- which such a statement has already looked up.

CREATE FUNCTION _idmint_generate(shape idmint_shape, node integer) RETURNS bigint VOLATILE
    RETURN CASE shape.tick_ms WHEN 1 THEN _idmint_next_1(shape) WHEN 10 THEN _idmint_next_10(shape)
                              WHEN 100 THEN _idmint_next_100(shape) WHEN 1000 THEN _idmint_next_1000(shape) END
         | _idmint_placed_node(coalesce(node, _idmint_node()), shape);

CREATE FUNCTION _idmint_next_twitter() RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
    RETURN @extschema@.snowflake_nextval();
END
$$;

CREATE FUNCTION _idmint_next_sonyflake() RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
    RETURN @extschema@.sonyflake_nextval();
END
$$;
