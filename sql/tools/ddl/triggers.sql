-- The statement that creates a trigger again. A partition's copy of its parent's gives NULL.

CREATE FUNCTION _idmint.trigger_creation(object oid) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT CASE
        WHEN trg.tgqual IS NULL THEN pg_get_triggerdef(object) || ';'
        ELSE _idmint.owned(trg.tgrelid, pg_get_triggerdef(object) || ';')
    END
    FROM pg_trigger AS trg
    WHERE trg.oid = object
        AND trg.tgparentid = 0;
END;
