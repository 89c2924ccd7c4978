-- A trail says in which tick the last search for a wanted one ended. That spares an import of many
-- rows of one time from passing all the full ticks again. Trails are spread over 256 settings.
-- Anyone can write a setting, so a trail is sealed with the survey's secret.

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
