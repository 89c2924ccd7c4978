-- Finding the layout in a default or another expression. The extension reads their trees, which SQL
-- cannot. So this edition reads what the server prints.

-- A regular expression for a schema's name and the dot after it.
CREATE FUNCTION _idmint.schema_pattern() RETURNS text
IMMUTABLE
RETURN '(?:"[^"]*"|[^(''])+[.]';

-- Once the planner has inlined what wraps a generator, and filled in the default arguments, the
-- layout stands as a constant.
CREATE FUNCTION _idmint.planned_layout(planned text) RETURNS text
STABLE
RETURN substring(planned, format(
    '^[(]*%1$ss(?:now|ony)flake_(?:generate|nextval)[(]''([^'']*)''::%1$sid_layout[,)]',
    _idmint.schema_pattern()
));

-- A column's default as the planner leaves it. If passive, it gives NULL where it would have to
-- refuse. A default names no column, so it is read with no lock.
CREATE FUNCTION _idmint.planned_default(tbl regclass, attnum smallint, passive boolean) RETURNS text
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
    owner constant regrole := _idmint.owner_of(tbl);
    own record;
    plan json;
BEGIN
    -- A column without a default has that of its domain.
    SELECT
        pg_get_expr(coalesce(def.adbin, typ.typdefaultbin), 0) AS expression,
        coalesce(def.tableoid, typ.tableoid) AS class,
        coalesce(def.oid, typ.oid) AS object
    INTO own
    FROM pg_attribute AS att
    JOIN pg_type AS typ ON typ.oid = att.atttypid
    LEFT JOIN pg_attrdef AS def ON (def.adrelid, def.adnum) = (att.attrelid, att.attnum)
    WHERE (att.attrelid, att.attnum) = (tbl, planned_default.attnum)
        AND att.attgenerated = '';

    -- Only the server's own functions are printed without a schema.
    IF (own.expression ~ ('^[(]*' || _idmint.schema_pattern())) IS NOT TRUE THEN
        RETURN NULL;
    ELSIF _idmint.can_act_as(owner) IS NOT TRUE THEN
        IF _idmint.has_code(own.class, own.object) IS NOT FALSE THEN
            IF passive THEN
                RETURN NULL;
            END IF;
            RAISE insufficient_privilege USING
                MESSAGE = format('the default calls a function of role %s', owner),
                HINT = format('Run SET ROLE %s first.', owner);
        END IF;
    END IF;

    EXECUTE 'EXPLAIN (VERBOSE, FORMAT json) SELECT ' || own.expression INTO plan;
    RETURN plan #>> '{0, Plan, Output, 0}';
END
$$;

-- The layout in a column's default.
CREATE FUNCTION _idmint.read_default(tbl regclass, attnum smallint, passive boolean)
RETURNS @extschema@.id_layout
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN _idmint.spelled(_idmint.planned_layout(_idmint.planned_default(tbl, attnum, passive)));
END
$$;

-- The node that a column's default passes to its generator, or own if it passes none. NULL if that
-- is computed.
CREATE FUNCTION _idmint.default_node(tbl regclass, attnum smallint, own integer) RETURNS integer
BEGIN ATOMIC
    SELECT CASE
        WHEN planned.call ~ 'id_layout(, NULL::integer)?[)][^,]*$' THEN own
        ELSE substring(planned.call, 'id_layout, ([0-9]+)[)][^,]*$')::integer
    END
    FROM _idmint.planned_default(tbl, attnum, true) AS planned (call);
END;

-- The calls in a printed expression that read a field of a column, such as
-- idmint.acme_timestamp(id). family is "acme" there, and prefix "idmint.acme".
CREATE FUNCTION _idmint.reading_calls(printed text)
RETURNS TABLE (prefix text, family text, col text, layout_argument text)
IMMUTABLE
BEGIN ATOMIC
    SELECT found.match[1], found.match[2], found.match[3], found.match[4]
    FROM regexp_matches(
        printed,
        '((?:"[^"]*"|[[:alnum:]_]+)[.]([[:alnum:]_]+))'
        '_(?:timestamp|node|sequence|era|datacenter|worker|machine)'
        -- The column, perhaps with a cast.
        '[(][(]?("[^"]*"|[[:alnum:]_]+)(?:[)]::[^,()]*)?'
        -- The layout, if one is passed.
        '(?:, (?:layout => )?([^)]*[(][)]|[^)]*))?[)]',
        'g'
    ) AS found (match);
END;

-- The layout of such a call, or NULL. It is its argument, or that of its family. A named layout's
-- stands in the body of its function.
CREATE FUNCTION _idmint.layout_of_call(prefix text, family text, layout_argument text) RETURNS text
STABLE
RETURN _idmint.spelled(substring(
    CASE
        WHEN layout_argument ~ '^[(]*''' THEN layout_argument
        WHEN layout_argument ~ '_layout[(][)]$'
            THEN pg_get_function_sqlbody(to_regprocedure(layout_argument))
        WHEN layout_argument IS NOT NULL THEN NULL
        WHEN family = 'snowflake' THEN quote_literal('twitter')
        WHEN family = 'sonyflake' THEN quote_literal('sonyflake')
        ELSE pg_get_function_sqlbody(to_regprocedure(prefix || '_layout()'))
    END,
    '''([^'']*)'''
));

-- A layout other than this one in which an expression reads a column.
CREATE FUNCTION _idmint.other_layout(
    tree pg_node_tree, tbl regclass, attnum smallint, layout @extschema@.id_layout
) RETURNS @extschema@.id_layout
STRICT
SET search_path = pg_catalog, pg_temp
SET quote_all_identifiers = off
SET lock_timeout = '20ms'
BEGIN ATOMIC
    SELECT used.layout
    FROM pg_attribute AS att
    JOIN _idmint.reading_calls(pg_get_expr(tree, tbl)) AS reader
        ON reader.col = quote_ident(att.attname)
    CROSS JOIN _idmint.layout_of_call(reader.prefix, reader.family, reader.layout_argument)
        AS used (layout)
    WHERE (att.attrelid, att.attnum) = (tbl, other_layout.attnum)
        AND used.layout <> _idmint.spelled(other_layout.layout)
    LIMIT 1;
END;
