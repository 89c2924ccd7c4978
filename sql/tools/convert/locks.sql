-- Locking all that a conversion changes.

-- Locks tables and views against all use, without causing a deadlock.
--
-- Whoever waits while it holds other locks can close a circle. So this waits in earnest only for
-- its first lock. If another takes long, it lets all go before the server would look for a
-- deadlock, and starts again with that one.
CREATE FUNCTION _idmint.lock_all(relations _idmint.table_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    callers_timeout constant text := current_setting('lock_timeout');
    patience constant interval := current_setting('deadlock_timeout')::interval / 2;
    first regclass := relations[1];
    rel regclass;
    deadline timestamptz;
    millis_left numeric;
BEGIN
    LOOP
        deadline := NULL;
        BEGIN
            FOREACH rel IN ARRAY first || relations LOOP
                EXECUTE _idmint.lock_statement(rel);
                deadline := coalesce(deadline, clock_timestamp() + patience);
                millis_left := round(extract(epoch FROM deadline - clock_timestamp()) * 1000);
                PERFORM set_config('lock_timeout', greatest(1, millis_left)::text, true);
            END LOOP;
            PERFORM set_config('lock_timeout', callers_timeout, true);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF deadline IS NULL THEN
                RAISE;
            END IF;
            first := rel;
        END;
    END LOOP;
END
$$;

-- What is refused is refused before any lock is taken. The settings are those of the script.
CREATE FUNCTION _idmint.convert_lock(
    tables _idmint.table_list, cols _idmint.name_list, layout @extschema@.id_layout, path text
) RETURNS void
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET quote_all_identifiers = off
SET datestyle = 'ISO'
SET intervalstyle = 'postgres'
SET extra_float_digits = 3
SET jit = off
AS $$
DECLARE
    columns constant _idmint.column_list := ARRAY(SELECT _idmint.key_columns(tables, cols));
    dependents constant _idmint.dependent_list := ARRAY(SELECT _idmint.dependents(columns));
BEGIN
    PERFORM _idmint.refuse_conversion(tables, cols, columns, dependents, layout, path);
    PERFORM _idmint.old_values(given.tbl, given.col, layout, path)
    FROM unnest(tables, cols) AS given (tbl, col);
    -- A generator that refuses must do so now, and not in the next INSERT.
    PERFORM _idmint.next_id(layout);
    PERFORM _idmint.lock_all(_idmint.relations_to_lock(tables, columns, dependents));
END
$$;
