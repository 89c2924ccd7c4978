-- Several values at once: of a UUID, and of the generators.

CREATE FUNCTION @extschema@.uuid_parts(
    id uuid,
    OUT version integer, OUT issued_at timestamptz, OUT clock_sequence integer, OUT node bigint
)
IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        @extschema@.uuid_version(id),
        @extschema@.uuid_timestamp(id),
        @extschema@.uuid_clock_sequence(id),
        @extschema@.uuid_node(id);
END;
COMMENT ON FUNCTION @extschema@.uuid_parts(uuid)
IS 'all the fields of a UUID; NULL where its version has none';

CREATE VIEW @extschema@.idmint_status AS
SELECT
    status.layout,
    status.node,
    status.node_source,
    make_interval(secs => status.lead_seconds) AS clock_lead,
    status.ids_per_second,
    status.ends_at,
    status.waits,
    status.clock_regressions
FROM _idmint.status_rows() AS status;
COMMENT ON VIEW @extschema@.idmint_status
IS 'for each preset and each custom layout in use: this session''s node, the lead over the clock, '
'and limits';
GRANT SELECT ON @extschema@.idmint_status TO PUBLIC;
