-- What a statement calls that was planned under 0.2.0, and is still running when that is updated. Each keeps its language,
-- which such a statement has already looked up.

CREATE FUNCTION _idmint_generate(shape idmint_shape, node integer) RETURNS bigint VOLATILE RETURN _idmint_mint_anew(shape, node);
CREATE FUNCTION _idmint_next_1(shape idmint_shape) RETURNS bigint VOLATILE RETURN _idmint_mint_anew(shape, 0);
CREATE FUNCTION _idmint_next_10(shape idmint_shape) RETURNS bigint VOLATILE RETURN _idmint_mint_anew(shape, 0);
CREATE FUNCTION _idmint_next_100(shape idmint_shape) RETURNS bigint VOLATILE RETURN _idmint_mint_anew(shape, 0);
CREATE FUNCTION _idmint_next_1000(shape idmint_shape) RETURNS bigint VOLATILE RETURN _idmint_mint_anew(shape, 0);
