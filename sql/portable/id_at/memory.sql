-- The last ID that was given in each tick, since a statement may work out all its IDs before it
-- stores any.
--
-- The entries are spread over some lists, each in a setting that lasts for the transaction. An
-- entry is a space, the column's label, the tick's first ID, and how far the last one lies above
-- that, with colons between. A forged entry can only make the search pass over free IDs.

CREATE FUNCTION _idmint.given_lists() RETURNS integer
IMMUTABLE
RETURN 128;

CREATE FUNCTION _idmint.list_setting(number integer) RETURNS text
IMMUTABLE
RETURN 'idmint_id_at.given_' || number::text;

CREATE FUNCTION _idmint.given_setting(first bigint) RETURNS text
IMMUTABLE
RETURN _idmint.list_setting(hashint8(first) & (_idmint.given_lists() - 1));

CREATE FUNCTION _idmint.entry_start(label text, first bigint) RETURNS text
IMMUTABLE
RETURN ' ' || label || ':' || first::text || ':';

CREATE FUNCTION _idmint.last_given(list text, entry_start text) RETURNS bigint
IMMUTABLE
RETURN nullif(split_part(split_part(list, entry_start, 2), ' ', 1), '')::bigint;

-- Whether a list has passed 1 kB, and twice the longest that the last tidying left. The first
-- tidying waits for 8 kB, so that all but a long import remember even the IDs of deleted rows.
CREATE FUNCTION _idmint.is_crowded(list text) RETURNS boolean
STABLE
RETURN octet_length(list) > 1024 AND octet_length(list) > 2 * coalesce(
    nullif(current_setting('idmint_id_at.longest', true), '')::bigint, 4096
);

-- Takes the IDs that the column holds by now out of all the lists.
CREATE FUNCTION _idmint.forget_stored(survey _idmint.kept_survey) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    longest integer;
BEGIN
    EXECUTE format(
        $query$
            SELECT max(octet_length(set_config(list.setting, coalesce(unstored.list, ''), true)))
            FROM generate_series(0, _idmint.given_lists() - 1) AS counted (number)
            CROSS JOIN _idmint.list_setting(counted.number) AS list (setting)
            CROSS JOIN current_setting(list.setting, true) AS listed (entries)
            CROSS JOIN LATERAL (
                SELECT string_agg(' ' || given.entry, '')
                FROM string_to_table(ltrim(listed.entries), ' ') AS given (entry)
                WHERE NOT starts_with(given.entry, $1) OR (
                    SELECT true
                    FROM %s AS own
                    WHERE own.%I = split_part(given.entry, ':', 2)::bigint
                        + split_part(given.entry, ':', 3)::bigint
                    LIMIT 1
                ) IS NULL
            ) AS unstored (list)
        $query$,
        (survey.ticks).root, (survey.ticks).col
    ) INTO longest USING survey.label || ':';
    PERFORM set_config('idmint_id_at.longest', longest::text, true);
END
$$;
