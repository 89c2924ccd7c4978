-- What idmint_id_at remembers until the transaction ends. Each kind of note is spread over 256
-- settings.

-- A trail says in which tick the last search for a wanted one ended. That spares an import of many
-- rows of one time from passing all the full ticks again. Anyone can write a setting, so a trail is
-- sealed with the survey's secret.

CREATE FUNCTION _idmint.trail_setting(wanted bigint) RETURNS text
IMMUTABLE
RETURN 'idmint_id_at.trail_' || (hashint8(wanted) & 255)::text;

CREATE FUNCTION _idmint.sealed_trail(secret bytea, wanted bigint, tick text) RETURNS text
STABLE
RETURN tick || ' ' || encode(sha256(secret || int8send(wanted) || textsend(tick)), 'hex');

-- The tick from which the search goes on, or NULL if the seal is not this survey's.
CREATE FUNCTION _idmint.open_trail(secret bytea, wanted bigint, trail text) RETURNS bigint
STABLE
RETURN CASE
    WHEN trail = _idmint.sealed_trail(secret, wanted, split_part(trail, ' ', 1))
        THEN split_part(trail, ' ', 1)::bigint
END;

-- A statement may work out all its IDs before it stores any. So there is a list of the last ID that
-- was given in each tick. An entry is a space, the column's label, the tick's first ID and that
-- last one, with colons between. A forged entry can only make the search pass over free IDs.

CREATE FUNCTION _idmint.given_setting(first bigint) RETURNS text
IMMUTABLE
RETURN 'idmint_id_at.given_' || (hashint8(first) & 255)::text;

CREATE FUNCTION _idmint.entry_start(label text, first bigint) RETURNS text
IMMUTABLE
RETURN ' ' || label || ':' || first::text || ':';

CREATE FUNCTION _idmint.last_given(list text, entry_start text) RETURNS bigint
IMMUTABLE
RETURN nullif(split_part(split_part(list, entry_start, 2), ' ', 1), '')::bigint;

-- Whether a list has just passed 4 kB, or the next power of two.
CREATE FUNCTION _idmint.has_doubled(old_bytes integer, new_bytes integer) RETURNS boolean
IMMUTABLE
RETURN new_bytes >= 4096
    AND floor(ln(new_bytes) / ln(2)) > floor(ln(greatest(old_bytes, 1)) / ln(2));

-- A list without the IDs that the column holds by now.
CREATE FUNCTION _idmint.still_unstored(list text, ticks _idmint.ticks) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format(
        $query$
            SELECT string_agg(' ' || given.entry, '')
            FROM string_to_table(ltrim($1), ' ') AS given (entry)
            WHERE NOT starts_with(given.entry, $2) OR (
                SELECT true FROM %s AS own
                WHERE own.%I = split_part(given.entry, ':', 3)::bigint
                LIMIT 1
            ) IS NULL
        $query$,
        ticks.root, ticks.col
    ) INTO list USING list, ticks.label || ':';
    RETURN list;
END
$$;
