-- The statement that creates a trigger again.

-- While a widening runs, an update trigger has one more condition, which comes first. This gives
-- the trigger with that condition, or else as its owner wrote it. A partition's copy of its
-- parent's trigger gives NULL.
CREATE FUNCTION _idmint.trigger_creation(object oid, guarded boolean) RETURNS text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    host constant regclass := (
        SELECT trg.tgrelid FROM pg_trigger AS trg WHERE trg.oid = object AND trg.tgparentid = 0
    );
    guard constant text := format('_idmint.is_no_backfill(%L::regclass)', host);
    guard_and constant text := format('(%s AND ', guard);
    parts constant text[] := regexp_match(
        pg_get_triggerdef(object),
        '^(.*? FOR EACH (?:ROW|STATEMENT) )(?:WHEN [(](.*)[)] )?(EXECUTE FUNCTION .*)$'
    );
    opening constant text := parts[1];
    condition text := nullif(parts[2], guard);
    action constant text := parts[3];
BEGIN
    IF host IS NULL THEN
        RETURN NULL;
    END IF;
    IF starts_with(condition, guard_and) THEN
        condition := left(substr(condition, length(guard_and) + 1), -length(')'));
    END IF;
    IF guarded THEN
        condition := concat_ws(' AND ', guard, condition);
    END IF;

    IF condition IS NULL THEN
        RETURN format('%s%s;', opening, action);
    END IF;
    RETURN _idmint.owned(host, format('%sWHEN (%s) %s;', opening, condition, action));
END
$$;
