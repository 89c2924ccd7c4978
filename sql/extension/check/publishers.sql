-- Keeping the nodes of this database's publishers, so that the generators can refuse them. The
-- commands on subscriptions never fail for it: restores and pg_createsubscriber must finish.

-- The record is a function that gets replaced. It reaches standbys, and no dump or publication
-- takes it along. For each subscription it has the publisher's answer, or null.
CREATE FUNCTION _idmint.keep_answers(answers jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format(
        'CREATE OR REPLACE FUNCTION _idmint.kept_answers() RETURNS jsonb STABLE RETURN %L::jsonb',
        answers
    );
END
$$;

-- @since 0.4.0

DO $$
BEGIN
    PERFORM _idmint.keep_answers('{}');
END
$$;

-- Has the next ID look at the tables first. A publisher with another node can only have passed on
-- older IDs of this one, so then a table that cannot be read is no reason to refuse.
CREATE FUNCTION _idmint.ask_for_look(has_shared_node boolean) RETURNS void
BEGIN ATOMIC
    SELECT setval(
        '_idmint.watermark_seal', CASE WHEN has_shared_node OR seal.last_value = 1 THEN 1 ELSE 2 END
    )
    FROM _idmint.watermark_seal AS seal;
    SELECT setval('_idmint.carried_mark', 1);
END;

-- A checksum of the tables that subscriptions had copied when that was last noticed.
CREATE SEQUENCE _idmint.copied_tables MINVALUE -9223372036854775808 START 0;

CREATE FUNCTION _idmint.notice_copied_tables() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    copied constant bigint := (
        SELECT coalesce(sum(hashtext(format('%s %s', rel.srsubid, rel.srrelid))), 0)
        FROM pg_subscription_rel AS rel
        WHERE rel.srsubstate IN ('f', 's', 'r')
    );
BEGIN
    IF copied <> (SELECT noticed.last_value FROM _idmint.copied_tables AS noticed) THEN
        PERFORM _idmint.ask_for_look(has_shared_node => false);
        PERFORM setval('_idmint.copied_tables', copied);
    END IF;
END
$$;

-- What a generator asks in a subscriber: the publishers' nodes with spaces between them, and a
-- question mark for one that is unknown.
CREATE FUNCTION _idmint.publishers_nodes() RETURNS text
VOLATILE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT _idmint.notice_copied_tables();
    SELECT string_agg(DISTINCT split_part(told.entry, '=', -1), ' ')
    FROM _idmint.subscriptions() AS sub
    CROSS JOIN string_to_table(
        coalesce(_idmint.kept_answers() ->> sub.name, CASE WHEN sub.is_joined THEN '?' END), ' '
    ) AS told (entry);
END;

-- Asks a subscription's publisher, keeps its answer, and warns of what that means. If there is no
-- answer, an earlier one still holds.
CREATE FUNCTION _idmint.note_publisher(subscription oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    asked record;
    found _idmint.problem;
BEGIN
    FOR asked IN SELECT * FROM _idmint.ask_publisher(subscription) LOOP
        IF asked.answer IS NOT NULL OR NOT _idmint.kept_answers() ? asked.name THEN
            PERFORM _idmint.replace_answer(
                asked.name, jsonb_build_object(asked.name, asked.answer)
            );
        END IF;

        FOR found IN SELECT * FROM _idmint.judge_peer(asked.peer, asked.answer) LOOP
            RAISE WARNING '% %', found.object, CASE found.problem
                WHEN 'shared_node' THEN 'has this server''s idmint node'
                ELSE 'did not tell its idmint node'
            END USING DETAIL = found.detail, HINT = found.hint;
        END LOOP;
    END LOOP;
END
$$;

-- Puts an entry, which may be empty, in the place of a subscription's. The rows that came under the
-- old one must be looked at.
CREATE FUNCTION _idmint.replace_answer(subscription text, entry jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kept constant jsonb := _idmint.kept_answers();
BEGIN
    IF kept -> subscription = entry -> subscription THEN
        RETURN;
    ELSIF kept ? subscription THEN
        PERFORM _idmint.ask_for_look(
            EXISTS (SELECT FROM _idmint.judge_peer('', kept ->> subscription))
        );
    END IF;
    PERFORM _idmint.keep_answers((kept - subscription) || entry);
END
$$;

CREATE FUNCTION _idmint.forget_ended_subscriptions() RETURNS void
VOLATILE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT _idmint.replace_answer(kept.name, '{}')
    FROM jsonb_object_keys(_idmint.kept_answers()) AS kept (name)
    WHERE kept.name NOT IN (SELECT sub.name FROM _idmint.subscriptions() AS sub);
END;

CREATE FUNCTION _idmint.subscription_changed() RETURNS event_trigger
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.forget_ended_subscriptions();
    BEGIN
        PERFORM _idmint.note_publisher(command.objid)
        FROM pg_event_trigger_ddl_commands() AS command;
    EXCEPTION WHEN query_canceled OR others THEN
        -- The command has done its work, and may have made a slot on the publisher. It must not
        -- fail now.
        RAISE WARNING 'idmint could not compare its node with the publisher''s' USING
            HINT = 'Run idmint_check().';
    END;
END
$$;

CREATE EVENT TRIGGER idmint_subscription_changed ON ddl_command_end
WHEN TAG IN ('CREATE SUBSCRIPTION', 'ALTER SUBSCRIPTION', 'DROP SUBSCRIPTION')
EXECUTE FUNCTION _idmint.subscription_changed();
ALTER EVENT TRIGGER idmint_subscription_changed ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER idmint_subscription_changed
IS 'notes the nodes of this database''s publishers';
