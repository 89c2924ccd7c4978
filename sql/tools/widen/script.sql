-- The script for psql: a widening's plan as a comment, and the call that carries it out.

-- A length of time that may be written as in a setting, where a bare number is milliseconds.
CREATE FUNCTION _idmint.duration(written text) RETURNS interval
STABLE
RETURN (
    written || CASE WHEN written ~ '[0-9][[:space:]]*$' AND written !~ ':' THEN ' ms' ELSE '' END
)::interval;

-- A text as a literal of printable ASCII, which no encoding and no change of line ends can alter.
CREATE FUNCTION _idmint.ascii_literal(content text) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT CASE
        WHEN content COLLATE "C" ~ '^[] -[^-~]*$' THEN quote_literal(content)
        ELSE format(
            'pg_catalog.convert_from(pg_catalog.decode(%L, ''hex''), %L)',
            encode(convert_to(content, getdatabaseencoding()), 'hex'), getdatabaseencoding()
        )
    END;
END;

-- The lines that give a variable of psql its default.
CREATE FUNCTION _idmint.variable_default(name text, value text) RETURNS text
IMMUTABLE
RETURN E'\\if :{?' || name || E'} \\else \\set ' || name || ' ' || value || E' \\endif';

CREATE FUNCTION _idmint.widening_script(
    job _idmint.widening, comments _idmint.text_list, undo boolean
) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    keys constant text[] := ARRAY(
        SELECT format('%s.%I', given.tbl, given.col)
        FROM unnest(job.tables, _idmint.key_names(job)) AS given (tbl, col)
        ORDER BY given.tbl::text COLLATE "C", given.col
    );
    arguments constant text := format(
        '''{}'', also => ARRAY[%s]::pg_catalog.text[], '
        'lock_timeout => _idmint.duration(:''lock_timeout'')',
        (SELECT string_agg(_idmint.ascii_literal(own.key), ', ') FROM unnest(keys) AS own (key))
    );
BEGIN
    RETURN QUERY SELECT rtrim(_idmint.comment(unnest(comments::text[] || ARRAY[
        '',
        'Run it with psql -f, and not through a pooler. To set a variable: psql -v pause=50ms.',
        'batch_size is the rows that are copied in one transaction, and pause the rest after each.',
        'lock_timeout is how long it may keep the application waiting while it waits for a lock.',
        'With swap=false it does all but the swap.'
    ])));
    RETURN QUERY VALUES
    (E'\\set ON_ERROR_STOP on'),
    (E'\\set ON_ERROR_ROLLBACK off'),
    (E'\\set AUTOCOMMIT on'),
    (_idmint.variable_default('batch_size', '20000')),
    (_idmint.variable_default('pause', '0ms')),
    (_idmint.variable_default('lock_timeout', '100ms')),
    (_idmint.variable_default('swap', 'true')),
    ('SET statement_timeout = 0;');

    IF undo THEN
        RETURN NEXT format('CALL _idmint.undo_widening(%s);', arguments);
    ELSE
        RETURN NEXT format(
            'CALL %s.idmint_widen_online(%s, swap => :''swap'', batch_size => :''batch_size'', '
            'pause => _idmint.duration(:''pause''));',
            _idmint.home(), arguments
        );
    END IF;
END
$$;

-- What the script's opening comment says, or NULL if there is nothing to do.
CREATE FUNCTION _idmint.script_comments(job _idmint.widening, undo boolean) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tables constant regclass[] := _idmint.tables_to_copy(job);
    stubs text[];
BEGIN
    IF undo AND cardinality(_idmint.begun_tables(job)) > 0 THEN
        RETURN ARRAY['This removes all traces of a widening. The keys stay as they are.'];
    ELSIF undo AND _idmint.is_past_swap(job) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'cannot undo this widening',
            DETAIL = 'Its tables have been swapped already.',
            HINT = 'Finish it: call idmint_widen without undo, and run that script.';
    ELSIF undo THEN
        RAISE NOTICE 'no widening of these keys is under way';
        RETURN NULL;
    ELSIF cardinality(tables) = 0 AND _idmint.is_past_swap(job) THEN
        RETURN ARRAY['The swap is done, and this finishes that widening.'];
    END IF;

    PERFORM _idmint.refuse_widening(job);
    IF cardinality(tables) > 0 THEN
        PERFORM _idmint.warn_of_widening(job);
        stubs := _idmint.widening_stubs(tables);
        RETURN _idmint.widening_plan(job)
            || ARRAY[
                'If it stops, the application goes on. Run it again for the rest, '
                'or before the swap ask for the script with undo => true.',
                '', 'Mind:'
            ]
            || ARRAY(SELECT '- ' || told.note FROM _idmint.widening_notes(job) AS told)
            || CASE WHEN cardinality(stubs) > 0 THEN
                ARRAY['', 'Run this on each subscriber to all tables, or to their schema:']
                || ARRAY(SELECT '  ' || unnest(stubs))
                || 'Then confirm it here: SET idmint_swap.subscribers_ready = on;'::text
            END;
    ELSIF EXISTS (SELECT FROM _idmint.narrow_sequences(_idmint.widened_columns(job))) THEN
        RETURN ARRAY['The columns are bigint already. This widens their sequences.'];
    END IF;
    RAISE NOTICE '%', _idmint.nothing_to_copy(job);
    RETURN NULL;
END
$$;

CREATE FUNCTION _idmint.widen(
    tables _idmint.table_list, also _idmint.text_list, undo boolean, path text
) RETURNS SETOF text
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET quote_all_identifiers = off
SET jit = off
AS $$
DECLARE
    job constant _idmint.widening := _idmint.widening_of(tables, also, 1, '0', '1 s', path);
    comments text[];
BEGIN
    IF undo IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'undo must not be NULL';
    END IF;
    comments := _idmint.script_comments(job, undo);
    IF comments IS NOT NULL THEN
        RETURN QUERY SELECT _idmint.widening_script(job, comments, undo);
    END IF;
END
$$;

CREATE FUNCTION @extschema@.idmint_widen(
    tables regclass[], also text[] DEFAULT '{}', undo boolean DEFAULT false
) RETURNS SETOF text
BEGIN ATOMIC
    SELECT _idmint.limit_size('tables', pg_column_size(tables));
    SELECT _idmint.limit_size('also', pg_column_size(also));
    SELECT _idmint.widen(tables, also, undo, current_setting('search_path'));
END;
COMMENT ON FUNCTION @extschema@.idmint_widen(regclass[], text[], boolean)
IS 'a script for psql with the plan of a widening, and the call that carries it out';
