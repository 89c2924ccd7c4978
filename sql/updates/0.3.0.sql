-- What an update from 0.3.0 cannot do by replacing functions.

ALTER TYPE idmint_ticks ADD ATTRIBUTE secret bytea;
DROP FUNCTION IF EXISTS _idmint_ticks_of;
