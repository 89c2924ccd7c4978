-- Putting together what is left to do of a widening.

CREATE FUNCTION _idmint.step(title text, statements _idmint.text_list) RETURNS text[]
IMMUTABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY['', E'\\echo ' || title] || statements WHERE cardinality(statements) > 0
$$;
COMMENT ON FUNCTION _idmint.step(text, _idmint.text_list) IS 'internal: statements under a title that psql prints, or NULL for none';

CREATE FUNCTION _idmint.analyze(columns _idmint.column_list) RETURNS text[] STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT array(SELECT DISTINCT format('ANALYZE %s;', rel) COLLATE "C" FROM unnest(columns) JOIN pg_class ON oid = rel
                  WHERE NOT inherited AND pg_has_role(relowner, 'USAGE') ORDER BY 1)
$$;
COMMENT ON FUNCTION _idmint.analyze(_idmint.column_list) IS 'internal: the statements that renew the statistics of these tables';

-- The settings make constants in the objects' definitions read back as they were. The path is the caller's.
CREATE FUNCTION _idmint.widen_script(
    tables _idmint.table_list, cols _idmint.name_list, undo boolean, path text,
    OUT preface text[], OUT statements text[], OUT swap text, OUT is_ready boolean, OUT topics text[], OUT notes text[]
) LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off SET jit = off SET standard_conforming_strings = on
SET datestyle = 'ISO' SET intervalstyle = 'postgres' SET extra_float_digits = 3 AS $$
DECLARE
    columns constant _idmint.key_column[] := _idmint.widen_columns(tables, cols);
    swapped constant _idmint.key_column[] := array(
        SELECT (rel, attname, attnum, false, inherited)::_idmint.key_column FROM unnest(columns));
    changed constant _idmint.key_column[] := array(SELECT own FROM unnest(columns) AS own WHERE narrow);
    family constant regclass[] := array(SELECT DISTINCT rel FROM unnest(changed) ORDER BY 1);
    dependents _idmint.dependent[];
    shadows text[];
    fills text[];
    indexes text[];
    exchange text[];
    locks regclass[];
BEGIN
    statements := array(SELECT _idmint.validate_constraints(swapped));
    IF cardinality(statements) > 0 THEN
        PERFORM _idmint.refuse_obstacles('undo this widening', CASE WHEN undo THEN ARRAY[('swapped', 'Its columns have been swapped already.')::_idmint.obstacle] END,
                                                     'Finish it: call idmint_widen without undo, and run that script.');
        preface := array_remove(ARRAY['The swap is done, and this finishes that widening.',
                                      CASE WHEN cardinality(changed) > 0 THEN 'Other columns are still narrow: call idmint_widen again for those.' END], NULL);
        statements := _idmint.step('Validating the constraints', _idmint.analyze(columns) || statements);
        RETURN;
    ELSIF undo THEN
        PERFORM _idmint.refuse_obstacles('undo this widening', array(SELECT _idmint.shadow_obstacles(columns)),
                                                     'Drop or change what is listed, and ask again.');
        preface := ARRAY['This removes all traces of a widening. The keys stay as they are.'];
        statements := _idmint.step('Dropping the shadow columns', _idmint.under_locks(
            family, NULL::text, array(SELECT _idmint.drop_shadows(columns))));
        RETURN;
    END IF;

    dependents := _idmint.widen_dependents(columns);
    PERFORM _idmint.refuse_obstacles('widen these keys', array(
        SELECT _idmint.retype_obstacles(columns, dependents) UNION SELECT _idmint.expression_obstacles(columns, dependents)
        UNION SELECT _idmint.table_obstacles(columns) UNION SELECT _idmint.shadow_obstacles(columns)
        UNION SELECT _idmint.swap_obstacles(columns, dependents)), 'Drop or change what is listed, widen, and create it again.');
    shadows := array(SELECT _idmint.add_shadows(columns));
    fills := array(SELECT _idmint.fill_shadows(columns));
    IF cardinality(fills) > 0 THEN
        PERFORM _idmint.refuse_obstacles('widen these keys', array(SELECT _idmint.row_obstacles(columns, path)),
                                                     'Correct those rows, or drop the constraint.');
    END IF;
    indexes := array(SELECT _idmint.build_indexes(columns));
    exchange := _idmint.swap(columns, dependents);
    locks := coalesce(_idmint.swap_locks(columns, dependents), '{}');
    swap := _idmint.fingerprint(exchange);
    is_ready := cardinality(shadows || fills || indexes) = 0 AND NOT EXISTS (
        SELECT FROM _idmint.stand_ins(dependents) LEFT JOIN pg_class ON oid = to_regclass(stand_in) WHERE is_filled AND relispopulated IS NOT TRUE);

    statements := _idmint.step('Adding shadow columns that follow the keys', _idmint.under_locks(family, NULL::text, shadows))
        || _idmint.step('Filling the shadow columns', fills)
        || _idmint.step('Gathering statistics', _idmint.analyze(changed))
        || _idmint.step('Preparing materialized views', array(SELECT _idmint.drop_stand_ins(columns))
               || _idmint.under_locks(locks, NULL::text, array(SELECT _idmint.define_stand_ins(columns, dependents)))
               || array(SELECT _idmint.fill_stand_ins(dependents)))
        || _idmint.step('Building indexes', indexes)
        || _idmint.step('Swapping the columns', _idmint.under_locks(
               locks, format('SELECT %s(%L, %L, %L);', '_idmint.widen_verify', tables, cols, swap), exchange))
        || _idmint.step('Validating the constraints',
                                    _idmint.analyze(changed) || array(SELECT _idmint.validate_constraints(columns)));
    IF cardinality(changed) = 0 THEN
        preface := ARRAY['The columns are bigint already. This widens their sequences.'];
    ELSE
        SELECT array_agg(topic), array_agg(note) INTO topics, notes FROM _idmint.widen_notes(tables, cols, columns, dependents);
        preface := _idmint.widen_preface(columns, dependents, notes);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint.widen_script(_idmint.table_list, _idmint.name_list, boolean, text)
    IS 'internal: the rest of a widening or its undoing, the fingerprint of its swap, whether only that is left, and its warnings';
