-- Keeping a column's survey until the transaction ends.
--
-- A cursor keeps it, because a setting could be forged by whoever calls a definer's function. The
-- cursor shows its row only to the role that made it. Anyone can open a cursor of the same name,
-- so its query is checked before each fetch. And the row's role is checked after it, since a cursor
-- that a procedure has held over a commit no longer runs its query.

-- @since 0.4.0

CREATE TYPE _idmint.kept_survey AS (
    -- Who made the survey, and after how many changes of defaults.
    role name,
    default_changes bigint,
    -- Random bytes that only this role can read.
    secret bytea,
    -- The table and the column, in short.
    label text,
    -- The name of the prepared search.
    search text,
    ticks _idmint.ticks
);

-- How often this transaction has set or dropped a default. No other transaction can change the
-- default of a table that this one has read.
CREATE FUNCTION _idmint.default_changes() RETURNS bigint
VOLATILE
RETURN pg_stat_get_xact_tuples_inserted('pg_attrdef'::regclass)
    + pg_stat_get_xact_tuples_deleted('pg_attrdef'::regclass);

CREATE FUNCTION _idmint.new_survey(tbl regclass, col name) RETURNS _idmint.kept_survey
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ticks constant _idmint.ticks := _idmint.survey_ticks(tbl, col);
    survey _idmint.kept_survey;
BEGIN
    survey.role := current_user;
    survey.default_changes := _idmint.default_changes();
    survey.secret := uuid_send(gen_random_uuid());
    survey.label := format('%s.%s', ticks.root::oid, ticks.attnum);
    survey.search := _idmint.search_name(ticks.root);
    survey.ticks := ticks;
    RETURN survey;
END
$$;

CREATE FUNCTION _idmint.survey_cursor(tbl regclass) RETURNS text
IMMUTABLE
RETURN 'idmint_id_at ' || tbl::oid::text;

CREATE FUNCTION _idmint.survey_query(tbl regclass, col name) RETURNS text
STABLE
RETURN 'SELECT * FROM _idmint.new_survey(' || tbl::oid::text || ', ' || quote_literal(col::text)
    || ') WHERE role OPERATOR(pg_catalog.=) current_user';

-- Makes a new survey, and keeps it in the place of the table's last one.
CREATE FUNCTION _idmint.keep_survey(tbl regclass, col name) RETURNS _idmint.kept_survey
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kept refcursor := _idmint.survey_cursor(tbl)::refcursor;
    survey _idmint.kept_survey;
BEGIN
    IF EXISTS (SELECT FROM pg_cursors AS own WHERE own.name = kept::text) THEN
        CLOSE kept;
    END IF;

    -- Without the server's counts, a new default would go unnoticed.
    IF NOT current_setting('track_counts')::boolean THEN
        RETURN _idmint.new_survey(tbl, col);
    END IF;
    OPEN kept SCROLL FOR EXECUTE _idmint.survey_query(tbl, col);
    FETCH FIRST FROM kept INTO survey;
    RETURN survey;
END
$$;
