-- Finding the triggers that fail once a key is bigint, as when one passes it to a function that
-- takes an integer. Only running them shows that. Each runs alone, on a row in a table of its own,
-- and all of it is rolled back.

-- The triggers in a procedural language that are on these tables, or whose function names one.
CREATE FUNCTION _idmint.triggers_to_rehearse(tables _idmint.table_list) RETURNS SETOF oid
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT trg.oid
    FROM pg_trigger AS trg
    JOIN pg_class AS host ON host.oid = trg.tgrelid
    JOIN _idmint.users_routines() AS own ON own.routine = trg.tgfoid
    WHERE trg.tgenabled IN ('O', 'A')
        AND trg.tgparentid = 0
        AND host.relkind IN ('r', 'p')
        AND host.relpersistence <> 't'
        AND _idmint.can_act_as(host.relowner)
        AND (
            host.oid = ANY (tables)
            OR own.words && ARRAY(
                SELECT lower(_idmint.bare_name(unnest(tables))) COLLATE "default"
            )
        );
END;

-- The statements that fire a trigger for one event on the table trial, or NULL if it is not for
-- that event. Its condition is left out, so that it surely fires.
CREATE FUNCTION _idmint.firing_trial(object oid, event text, trial text) RETURNS text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    trg constant pg_trigger := (SELECT trg FROM pg_trigger AS trg WHERE trg.oid = object);
    -- The bits of tgtype.
    for_each_row constant integer := 1;
    before constant integer := 2;
    on_event constant integer := CASE event WHEN 'INSERT' THEN 4 WHEN 'DELETE' THEN 8 ELSE 16 END;
    first_column constant name := (
        SELECT att.attname
        FROM pg_attribute AS att
        WHERE att.attrelid = trg.tgrelid AND att.attnum > 0 AND NOT att.attisdropped
        ORDER BY att.attnum
        LIMIT 1
    );
BEGIN
    IF trg.tgtype & on_event = 0 THEN
        RETURN NULL;
    END IF;
    RETURN concat(
        format(
            'CREATE TABLE %1$s AS TABLE %2$s LIMIT 1; '
            'INSERT INTO %1$s SELECT WHERE NOT EXISTS (TABLE %1$s); ',
            trial, trg.tgrelid::regclass
        ),
        format(
            'CREATE TRIGGER %I %s %s ON %s ',
            trg.tgname, CASE WHEN trg.tgtype & before <> 0 THEN 'BEFORE' ELSE 'AFTER' END,
            event, trial
        ),
        'REFERENCING ' || nullif(concat(
            'OLD TABLE ' || quote_ident(trg.tgoldtable) || ' ',
            'NEW TABLE ' || quote_ident(trg.tgnewtable) || ' '
        ), ''),
        CASE WHEN trg.tgtype & for_each_row <> 0 THEN 'FOR EACH ROW ' END,
        substring(pg_get_triggerdef(object), '.* (EXECUTE FUNCTION .*)$'), '; ',
        CASE event
            WHEN 'INSERT' THEN format('INSERT INTO %1$s TABLE %1$s', trial)
            WHEN 'DELETE' THEN format('DELETE FROM %s WHERE true', trial)
            ELSE format('UPDATE %1$s SET %2$I = %2$I WHERE true', trial, first_column)
        END
    );
END
$$;

-- The server's message if a trigger fails over a bigint, or else NULL.
CREATE FUNCTION _idmint.trigger_fault(object oid, event text, path text) RETURNS text
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET client_min_messages = error
SET lock_timeout = '10ms'
AS $$
DECLARE
    host constant regclass := _idmint.host_of('pg_trigger', object);
    name constant text := _idmint.scaffold_name('swap', object::text);
    trial constant text := _idmint.firing_trial(object, event, _idmint.name_beside(host, name));
BEGIN
    PERFORM _idmint.as_owner(host, _idmint.opening(host, path) || trial);
    RAISE SQLSTATE 'IDM01';
EXCEPTION
    WHEN undefined_function OR ambiguous_function OR datatype_mismatch OR cannot_coerce THEN
        -- A whole row is of another type here, which is no fault.
        RETURN CASE WHEN sqlerrm ~ 'bigint' AND strpos(sqlerrm, name) = 0 THEN sqlerrm END;
    WHEN others OR assert_failure THEN
        RETURN NULL;
END
$$;

-- For a transaction in which the tables have been widened.
CREATE FUNCTION _idmint.refuse_failing_triggers(tables _idmint.table_list, path text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.refuse_obstacles(
        'make these keys bigint',
        ARRAY(
            SELECT DISTINCT (
                'trigger_fails',
                format(
                    '%s would fail: %s', pg_describe_object('pg_trigger'::regclass, own.oid, 0),
                    tried.fault
                )
            )::_idmint.obstacle
            FROM _idmint.triggers_to_rehearse(tables) AS own (oid)
            CROSS JOIN unnest(ARRAY['INSERT', 'UPDATE', 'DELETE']) AS fired (event)
            CROSS JOIN _idmint.trigger_fault(own.oid, fired.event, path) AS tried (fault)
            WHERE tried.fault IS NOT NULL
        ),
        'Nothing has changed. Let what the trigger calls take a bigint too, and try again.'
    );
END
$$;
