-- Which 64-bit keys have no age, because they may be former serial numbers.
--
-- Those are the keys up to a day's worth of IDs past the START of the column's sequence. That is
-- mostly 1, so they are the keys that read as the layout's first day. The sequence's position says
-- nothing, since fixture loaders move it. The library's guards follow the same rule.

-- The last ID of a layout's first day.
CREATE FUNCTION _idmint.first_day_ends(layout @extschema@.id_layout) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
RETURN _idmint.last_before(_idmint.epoch_of(layout) + interval '24 hours', layout);

CREATE FUNCTION _idmint.ageless_keys(layout @extschema@.id_layout, start bigint) RETURNS numrange
IMMUTABLE PARALLEL SAFE
RETURN numrange(
    CASE WHEN _idmint.has_era(layout) THEN 0 END,
    least(_idmint.first_day_ends(layout)::numeric + greatest(start, 0), _idmint.highest_bigint()),
    '[]'
);

-- The START of a column's sequence, or NULL. After a conversion, the column still owns that. A
-- table that became a partition may own it instead.
CREATE FUNCTION _idmint.sequence_start(tbl regclass, col name) RETURNS bigint
STABLE
BEGIN ATOMIC
    SELECT max(seq.seqstart)
    FROM _idmint.descendants(tbl) AS family (member)
    CROSS JOIN _idmint.sequences_of(family.member, _idmint.column_number(family.member, col))
        AS used (sequence)
    JOIN pg_sequence AS seq ON seq.seqrelid = used.sequence;
END;

-- The START that a sequence needs so that all it has given is ageless, or NULL if the start that
-- will count is enough. It is rounded down, so that it stays the same while the sequence runs.
CREATE FUNCTION _idmint.start_to_cover(
    sequence regclass, counting_start bigint, layout @extschema@.id_layout
) RETURNS bigint
STRICT
BEGIN ATOMIC
    SELECT greatest(given.highest - given.highest % _idmint.first_day_ends(layout), seq.seqmin)
    FROM pg_sequence AS seq
    CROSS JOIN greatest(
        seq.seqstart,
        CASE
            WHEN has_sequence_privilege(sequence, 'SELECT, USAGE')
                THEN pg_sequence_last_value(sequence)
        END
    ) AS given (highest)
    WHERE seq.seqrelid = sequence
        AND given.highest > upper(_idmint.ageless_keys(layout, counting_start));
END;
