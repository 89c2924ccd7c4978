-- The statements that drop an object, and bring it back as it was.

CREATE FUNCTION _idmint.policy_creation(object oid) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT concat(
        format('CREATE POLICY %I ON %s', pol.polname, pol.polrelid::regclass),
        CASE WHEN pol.polpermissive THEN ' AS PERMISSIVE' ELSE ' AS RESTRICTIVE' END,
        CASE pol.polcmd
            WHEN 'r' THEN ' FOR SELECT'
            WHEN 'a' THEN ' FOR INSERT'
            WHEN 'w' THEN ' FOR UPDATE'
            WHEN 'd' THEN ' FOR DELETE'
            WHEN '*' THEN ' FOR ALL'
        END,
        (
            SELECT ' TO ' || string_agg(_idmint.role_name(subject.role), ', ')
            FROM unnest(pol.polroles) AS subject (role)
        ),
        ' USING (' || pg_get_expr(pol.polqual, pol.polrelid) || ')',
        ' WITH CHECK (' || pg_get_expr(pol.polwithcheck, pol.polrelid) || ')',
        ';'
    )
    FROM pg_policy AS pol
    WHERE pol.oid = object;
END;

-- A table's place in a publication. Lists of columns and conditions came with PostgreSQL 15.
CREATE FUNCTION _idmint.rebuild_publishing(
    object oid, host regclass, OUT removal text, OUT creation text[]
)
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    publication constant name := (
        SELECT pub.pubname
        FROM pg_publication_rel AS member
        JOIN pg_publication AS pub ON pub.oid = member.prpubid
        WHERE member.oid = object
    );
    choice text;
BEGIN
    IF current_setting('server_version_num')::integer >= 150000 THEN
        SELECT concat(
            (
                SELECT ' (' || string_agg(quote_ident(att.attname), ', ' ORDER BY att.attnum) || ')'
                FROM pg_attribute AS att
                WHERE att.attrelid = host
                    AND att.attnum = ANY (member.prattrs)
            ),
            ' WHERE (' || pg_get_expr(member.prqual, host) || ')'
        )
        INTO choice
        FROM pg_publication_rel AS member
        WHERE member.oid = object;
    END IF;
    removal := format('ALTER PUBLICATION %I DROP TABLE ONLY %s;', publication, host);
    creation := ARRAY[
        format('ALTER PUBLICATION %I ADD TABLE ONLY %s%s;', publication, host, choice)
    ];
END
$$;

CREATE FUNCTION _idmint.statistics_details(object oid) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT ARRAY[
        format('%s OWNER TO %s;', head.words, stx.stxowner::regrole),
        head.words || ' SET STATISTICS ' || nullif(stx.stxstattarget, -1)::text || ';'
    ]
    FROM pg_statistic_ext AS stx
    CROSS JOIN format('ALTER STATISTICS %s.%I', stx.stxnamespace::regnamespace, stx.stxname)
        AS head (words)
    WHERE stx.oid = object;
END;

CREATE FUNCTION _idmint.index_creation(index regclass, host regclass) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY[
    _idmint.owned_creation(host, pg_get_indexdef(index) || ';'),
    format('ALTER INDEX %s SET TABLESPACE ', index) || _idmint.tablespace_of(index) || ';'
] || ARRAY(SELECT _idmint.index_details(index));

-- The arrays may have NULLs in them.
--
-- The details wait until all objects are there: a partition gets its triggers from its parent, and
-- policies decide what a materialized view holds. An object has no removal if it goes with another:
-- a part of a view with the view, and a partition's trigger with its parent's.
CREATE FUNCTION _idmint.rebuild(
    class regclass, object oid, host regclass,
    OUT removal text, OUT creation text[], OUT details text[]
)
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dropped constant text := (
        SELECT format('DROP %s %s;', upper(named.type COLLATE "C"), named.identity)
        FROM pg_identify_object(class, object, 0) AS named
    );
BEGIN
    CASE
    WHEN class = 'pg_constraint'::regclass THEN
        SELECT
            format('ALTER TABLE %s DROP CONSTRAINT %I;', host, con.conname),
            ARRAY[_idmint.owned(host, format(
                'ALTER TABLE %s ADD CONSTRAINT %I %s;',
                host, con.conname, pg_get_constraintdef(object)
            ))]
        INTO removal, creation
        FROM pg_constraint AS con
        WHERE con.oid = object;

    WHEN class = 'pg_trigger'::regclass THEN
        SELECT
            CASE WHEN trg.tgparentid = 0 THEN dropped END,
            ARRAY[_idmint.trigger_creation(object)],
            ARRAY[_idmint.firing(host, 'TRIGGER', trg.tgname, trg.tgenabled)]
        INTO removal, creation, details
        FROM pg_trigger AS trg
        WHERE trg.oid = object;

    WHEN class = 'pg_rewrite'::regclass THEN
        SELECT
            dropped,
            ARRAY[_idmint.owned(host, pg_get_ruledef(object))],
            ARRAY[_idmint.firing(host, 'RULE', rul.rulename, rul.ev_enabled)]
        INTO removal, creation, details
        FROM pg_rewrite AS rul
        WHERE rul.oid = object;

    WHEN class = 'pg_policy'::regclass THEN
        removal := dropped;
        creation := ARRAY[_idmint.owned(host, _idmint.policy_creation(object))];

    WHEN class = 'pg_publication_rel'::regclass THEN
        SELECT published.removal, published.creation
        INTO removal, creation
        FROM _idmint.rebuild_publishing(object, host) AS published;

    WHEN class = 'pg_proc'::regclass THEN
        removal := dropped;
        creation := _idmint.rebuild_routine(object);

    WHEN class = 'pg_attrdef'::regclass THEN
        SELECT
            format('ALTER TABLE ONLY %s ALTER COLUMN %I DROP DEFAULT;', host, att.attname),
            ARRAY[_idmint.owned(host, format(
                'ALTER TABLE ONLY %s ALTER COLUMN %I SET DEFAULT %s;',
                host, att.attname, pg_get_expr(def.adbin, host)
            ))]
        INTO removal, creation
        FROM pg_attrdef AS def
        JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (def.adrelid, def.adnum)
        WHERE def.oid = object;

    WHEN class = 'pg_statistic_ext'::regclass THEN
        removal := format('DROP %s;', _idmint.label_target(class, object, 0));
        creation := ARRAY[_idmint.owned_creation(host, pg_get_statisticsobjdef(object) || ';')];
        details := _idmint.statistics_details(object);

    WHEN object = host THEN
        removal := dropped;
        creation := ARRAY(SELECT _idmint.rebuild_view(host));
        SELECT ARRAY[format('REFRESH MATERIALIZED VIEW %s;', host), format('ANALYZE %s;', host)]
        INTO details
        FROM pg_class AS rel
        WHERE rel.oid = object
            AND rel.relkind = 'm'
            AND rel.relispopulated;

    ELSE
        creation := _idmint.index_creation(object, host);
    END CASE;

    details := details || ARRAY(SELECT _idmint.labels(class, object));
END
$$;

-- The statements that drop these objects from the top down, and bring them back from the bottom up.
CREATE FUNCTION _idmint.rebuild_all(
    dependents _idmint.dependent_list, OUT removals text[], OUT creations text[], OUT details text[]
)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH objects AS MATERIALIZED (
        SELECT
            row_number() OVER (
                ORDER BY built.level, named.identity COLLATE "C", named.type
            ) AS place,
            rebuilt.removal,
            rebuilt.creation,
            rebuilt.details
        FROM unnest(dependents) AS built
        CROSS JOIN pg_identify_object(built.class, built.object, 0) AS named
        CROSS JOIN _idmint.rebuild(built.class, built.object, built.host) AS rebuilt
    )

    SELECT
        ARRAY(SELECT objects.removal FROM objects ORDER BY objects.place DESC),
        ARRAY(
            SELECT own.line
            FROM objects
            CROSS JOIN unnest(objects.creation) WITH ORDINALITY AS own (line, place)
            ORDER BY objects.place, own.place
        ),
        ARRAY(
            SELECT own.line
            FROM objects
            CROSS JOIN unnest(objects.details) WITH ORDINALITY AS own (line, place)
            ORDER BY objects.place, own.place
        );
END;
