-- The part of former.sql for ticks of @tick@ ms. The build repeats this file for each length of tick.

CREATE FUNCTION _idmint_catch_up_@tick@(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN @extschema@._idmint_catch_up(@extschema@._idmint_meet(layout::@extschema@.id_layout));
END
$$;

CREATE FUNCTION _idmint_next_@tick@(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN _idmint_id_of(_idmint_catch_up_@tick@(shape.name, shape.first_end, shape.last_end, shape.last_sequence),
                         shape.first_end, shape.time_shift, shape.sequence_shift, 0);
