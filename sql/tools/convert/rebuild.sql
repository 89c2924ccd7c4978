-- The statements that drop an object, and bring it back as it was. Whatever parses its definition runs as its owner.

-- While a widening runs, an update trigger has one more condition, which comes first.
CREATE FUNCTION _idmint_trigger_creation(object oid, guarded boolean) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN definition ~ ' WHEN ' THEN @extschema@._idmint_owned(tgrelid::regclass, definition) ELSE definition END
      FROM pg_trigger, format('%s._idmint_is_no_backfill(%L::regclass)', '@extschema@'::regnamespace, tgrelid::regclass) AS guard,
           regexp_match(pg_get_triggerdef(oid) || ';', '^(.*? FOR EACH (?:ROW|STATEMENT) )(?:WHEN [(](.*)[)] )?(EXECUTE FUNCTION .*)$') AS parts,
           LATERAL (SELECT CASE WHEN starts_with(parts[2], '(' || guard || ' AND ') THEN left(substr(parts[2], length(guard) + 7), -1)
                                ELSE nullif(parts[2], guard) END) AS conditions (own),
           concat(parts[1], 'WHEN (' || nullif(concat_ws(' AND ', CASE WHEN guarded THEN guard END, own), '') || ') ', parts[3]) AS definition
     WHERE oid = object AND tgparentid = 0
$$;
COMMENT ON FUNCTION _idmint_trigger_creation(oid, boolean)
    IS 'internal: the statement that creates a trigger, as its owner wrote it or with that condition';

-- The details wait until all objects are there, because a partition gets its triggers from its parent, and policies decide what
-- a materialized view holds. The parts of a view go with it, and a partition's trigger with its parent's, so they have no removal.
CREATE FUNCTION _idmint_rebuild(class regclass, object oid, host regclass, OUT removal text, OUT creation text[], OUT details text[])
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dropped constant text := (SELECT format('DROP %s %s;', upper(type), identity) FROM pg_identify_object(class, object, 0));
BEGIN
    CASE class
    WHEN 'pg_constraint'::regclass THEN
        SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', host, conname),
               ARRAY[@extschema@._idmint_owned(host, format('ALTER TABLE %s ADD CONSTRAINT %I %s;', host, conname, pg_get_constraintdef(oid)))]
          INTO removal, creation FROM pg_constraint WHERE oid = object;
    WHEN 'pg_trigger'::regclass THEN
        SELECT CASE tgparentid WHEN 0 THEN dropped END, ARRAY[@extschema@._idmint_trigger_creation(oid, false)],
               ARRAY[@extschema@._idmint_firing(host, 'TRIGGER'::text, tgname, tgenabled)]
          INTO removal, creation, details FROM pg_trigger WHERE oid = object;
    WHEN 'pg_rewrite'::regclass THEN
        SELECT dropped, ARRAY[@extschema@._idmint_owned(host, pg_get_ruledef(oid))],
               ARRAY[@extschema@._idmint_firing(host, 'RULE'::text, rulename, ev_enabled)]
          INTO removal, creation, details FROM pg_rewrite WHERE oid = object;
    WHEN 'pg_policy'::regclass THEN
        SELECT dropped, ARRAY[@extschema@._idmint_owned(host, concat(
                   format('CREATE POLICY %I ON %s AS %s FOR %s TO %s', polname, host,
                          CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                          ('{SELECT, INSERT, UPDATE, DELETE, ALL}'::text[])[strpos('rawd*', polcmd::text)],
                          (SELECT string_agg(@extschema@._idmint_role_name(role), ', ') FROM unnest(polroles) AS role)),
                   ' USING (' || pg_get_expr(polqual, host) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, host) || ')', ';'))]
          INTO removal, creation FROM pg_policy WHERE oid = object;
    WHEN 'pg_publication_rel'::regclass THEN
        SELECT format('ALTER PUBLICATION %I DROP TABLE ONLY %s;', pubname, host), ARRAY[concat(
                   format('ALTER PUBLICATION %I ADD TABLE ONLY %s', pubname, host),
                   (SELECT ' (' || string_agg(quote_ident(attname), ', ' ORDER BY attnum) || ')'
                      FROM pg_attribute WHERE attrelid = host AND attnum = ANY (prattrs)),
                   ' WHERE (' || pg_get_expr(prqual, host) || ')', ';')]
          INTO removal, creation FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid WHERE r.oid = object;
    WHEN 'pg_attrdef'::regclass THEN
        SELECT ARRAY[@extschema@._idmint_owned(host, format('ALTER TABLE ONLY %s ALTER COLUMN %I SET DEFAULT %s;', host, attname, pg_get_expr(adbin, host)))]
          INTO creation FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE d.oid = object;
    WHEN 'pg_statistic_ext'::regclass THEN
        SELECT ARRAY[@extschema@._idmint_owned_creation(host, pg_get_statisticsobjdef(oid) || ';')],
               ARRAY[altered || 'OWNER TO ' || stxowner::regrole || ';', altered || 'SET STATISTICS ' || nullif(stxstattarget, -1) || ';']
          INTO creation, details FROM pg_statistic_ext, format('ALTER STATISTICS %s.%I ', stxnamespace::regnamespace, stxname) AS altered
         WHERE oid = object;
    ELSE
        IF object = host THEN
            removal := dropped;
            creation := array(SELECT @extschema@._idmint_rebuild_view(host));
            SELECT ARRAY[format('REFRESH MATERIALIZED VIEW %s;', host), format('ANALYZE %s;', host)]
              INTO details FROM pg_class WHERE oid = object AND relkind = 'm' AND relispopulated;
        ELSE
            SELECT ARRAY[@extschema@._idmint_owned_creation(host, pg_get_indexdef(object) || ';'),
                         (SELECT format('ALTER INDEX %s SET TABLESPACE %I;', object::regclass, spcname) FROM pg_tablespace WHERE oid = reltablespace)]
                   || array(SELECT @extschema@._idmint_index_details(object::regclass))
              INTO creation FROM pg_class WHERE oid = object;
        END IF;
    END CASE;
    details := details || array(SELECT @extschema@._idmint_labels(class, object));
END
$$;
COMMENT ON FUNCTION _idmint_rebuild(regclass, oid, regclass)
    IS 'internal: the statements that drop an object and create it again, with NULLs among them';
