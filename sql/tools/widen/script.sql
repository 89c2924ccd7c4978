-- Putting together what is left to do of a widening.

CREATE FUNCTION _idmint_step(title text, statements text[]) RETURNS text[]
IMMUTABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY['', E'\\echo ' || title] || statements WHERE cardinality(statements) > 0
$$;
COMMENT ON FUNCTION _idmint_step(text, text[]) IS 'internal: statements under a title that psql prints, or NULL for none';

CREATE FUNCTION _idmint_analyze(columns idmint_column[]) RETURNS text[] STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT array(SELECT DISTINCT format('ANALYZE %s;', rel) COLLATE "C" FROM unnest(columns) JOIN pg_class ON oid = rel
                  WHERE NOT inherited AND pg_has_role(relowner, 'USAGE') ORDER BY 1)
$$;
COMMENT ON FUNCTION _idmint_analyze(idmint_column[]) IS 'internal: the statements that renew the statistics of these tables';

-- The settings make constants in the objects' definitions read back as they were. The path is the caller's.
CREATE FUNCTION _idmint_widen_script(
    tables regclass[], cols name[], undo boolean, path text,
    OUT preface text[], OUT statements text[], OUT swap text, OUT is_ready boolean, OUT topics text[], OUT notes text[]
) LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off SET jit = off SET standard_conforming_strings = on
SET datestyle = 'ISO' SET intervalstyle = 'postgres' SET extra_float_digits = 3 AS $$
DECLARE
    columns constant @extschema@.idmint_column[] := @extschema@._idmint_widen_columns(tables, cols);
    swapped constant @extschema@.idmint_column[] := array(
        SELECT (rel, attname, attnum, false, inherited)::@extschema@.idmint_column FROM unnest(columns));
    changed constant @extschema@.idmint_column[] := array(SELECT own FROM unnest(columns) AS own WHERE narrow);
    family constant regclass[] := array(SELECT DISTINCT rel FROM unnest(changed) ORDER BY 1);
    dependents @extschema@.idmint_dependent[];
    shadows text[];
    fills text[];
    indexes text[];
    exchange text[];
    locks regclass[];
BEGIN
    statements := array(SELECT @extschema@._idmint_validate_constraints(swapped));
    IF cardinality(statements) > 0 THEN
        PERFORM @extschema@._idmint_refuse_obstacles('undo this widening', CASE WHEN undo THEN ARRAY['Its columns have been swapped already.'] END,
                                                     'Finish it: call idmint_widen without undo, and run that script.');
        preface := array_remove(ARRAY['The swap is done, and this finishes that widening.',
                                      CASE WHEN cardinality(changed) > 0 THEN 'Other columns are still narrow: call idmint_widen again for those.' END], NULL);
        statements := @extschema@._idmint_step('Validating the constraints', @extschema@._idmint_analyze(columns) || statements);
        RETURN;
    ELSIF undo THEN
        PERFORM @extschema@._idmint_refuse_obstacles('undo this widening', array(SELECT @extschema@._idmint_shadow_obstacles(columns)),
                                                     'Drop or change what is listed, and ask again.');
        preface := ARRAY['This removes all traces of a widening. The keys stay as they are.'];
        statements := @extschema@._idmint_step('Dropping the shadow columns', @extschema@._idmint_under_locks(
            family, NULL::text, array(SELECT @extschema@._idmint_drop_shadows(columns))));
        RETURN;
    END IF;

    dependents := @extschema@._idmint_widen_dependents(columns);
    PERFORM @extschema@._idmint_refuse_obstacles('widen these keys', array(
        SELECT @extschema@._idmint_convert_obstacles(columns, dependents) UNION SELECT @extschema@._idmint_type_obstacles(columns, dependents)
        UNION SELECT @extschema@._idmint_table_obstacles(columns) UNION SELECT @extschema@._idmint_shadow_obstacles(columns)
        UNION SELECT @extschema@._idmint_swap_obstacles(columns, dependents)), 'Drop or change what is listed, widen, and create it again.');
    shadows := array(SELECT @extschema@._idmint_add_shadows(columns));
    fills := array(SELECT @extschema@._idmint_fill_shadows(columns));
    IF cardinality(fills) > 0 THEN
        PERFORM @extschema@._idmint_refuse_obstacles('widen these keys', array(SELECT @extschema@._idmint_row_obstacles(columns, path)),
                                                     'Correct those rows, or drop the constraint.');
    END IF;
    indexes := array(SELECT @extschema@._idmint_build_indexes(columns));
    exchange := @extschema@._idmint_swap(columns, dependents);
    locks := coalesce(@extschema@._idmint_swap_locks(columns, dependents), '{}');
    swap := @extschema@._idmint_fingerprint(exchange);
    is_ready := cardinality(shadows || fills || indexes) = 0 AND NOT EXISTS (
        SELECT FROM @extschema@._idmint_stand_ins(dependents) LEFT JOIN pg_class ON oid = to_regclass(stand_in) WHERE is_filled AND relispopulated IS NOT TRUE);

    statements := @extschema@._idmint_step('Adding shadow columns that follow the keys', @extschema@._idmint_under_locks(family, NULL::text, shadows))
        || @extschema@._idmint_step('Filling the shadow columns', fills)
        || @extschema@._idmint_step('Gathering statistics', @extschema@._idmint_analyze(changed))
        || @extschema@._idmint_step('Preparing materialized views', array(SELECT @extschema@._idmint_drop_stand_ins(columns))
               || @extschema@._idmint_under_locks(locks, NULL::text, array(SELECT @extschema@._idmint_define_stand_ins(columns, dependents)))
               || array(SELECT @extschema@._idmint_fill_stand_ins(dependents)))
        || @extschema@._idmint_step('Building indexes', indexes)
        || @extschema@._idmint_step('Swapping the columns', @extschema@._idmint_under_locks(
               locks, format('SELECT %s(%L, %L, %L);', '@extschema@._idmint_widen_verify', tables, cols, swap), exchange))
        || @extschema@._idmint_step('Validating the constraints',
                                    @extschema@._idmint_analyze(changed) || array(SELECT @extschema@._idmint_validate_constraints(columns)));
    IF cardinality(changed) = 0 THEN
        preface := ARRAY['The columns are bigint already. This widens their sequences.'];
    ELSE
        SELECT array_agg(topic), array_agg(note) INTO topics, notes FROM @extschema@._idmint_widen_notes(tables, cols, columns, dependents);
        preface := @extschema@._idmint_widen_preface(columns, dependents, notes);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_widen_script(regclass[], name[], boolean, text)
    IS 'internal: the rest of a widening or its undoing, the fingerprint of its swap, whether only that is left, and its warnings';
