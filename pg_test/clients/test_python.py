"""psycopg, and independent AES-SIV and text forms, against the server that PGHOST names."""

import base64
import datetime
import random
import uuid

import base58
import psycopg
import pytest
import python_uuidv47
import shortuuid
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from psycopg.adapt import Dumper
from psycopg.pq import Format
from psycopg.types import TypeInfo
from tsidpy import TSID


@pytest.fixture
def conn():
    with psycopg.connect(autocommit=True) as connection:
        yield connection


def one(conn, sql, *values, binary=False):
    return conn.execute(sql, values, binary=binary).fetchone()


@pytest.mark.parametrize("binary", [False, True])
def test_generated_ids_come_back_as_python_values(conn, binary):
    flake, v7 = one(conn, "SELECT snowflake_nextval(), uuidv7_nextval()", binary=binary)
    mark = "%b" if binary else "%t"
    sql = f"SELECT snowflake_timestamp({mark}), uuid_timestamp({mark})"
    epoch = datetime.datetime.fromtimestamp(0, datetime.UTC)
    millis = [(flake >> 22) + 1288834974657, v7.int >> 80]
    expected = tuple(epoch + datetime.timedelta(milliseconds=ms) for ms in millis)
    assert one(conn, sql, flake, v7, binary=binary) == expected


@pytest.mark.parametrize(
    ("name", "text", "wire"),
    [
        ("snowflake", "1533947986218845197", (1533947986218845197).to_bytes(8, "big")),
        ("sonyflake", "-2", (-2).to_bytes(8, "big", signed=True)),
        ("objectid", "65920080aabbccddee112233", bytes.fromhex("65920080aabbccddee112233")),
        ("id_layout", "discord", b"discord"),
        ("ulid", "00000000000000000000000011", (33).to_bytes(16, "big")),
        ("typeid", "user_00000000000000000000000011", b"user_00000000000000000000000011"),
    ],
)
def test_each_type_travels_as_text_and_as_binary(conn, name, text, wire):
    class Raw(Dumper):
        format = Format.BINARY
        oid = TypeInfo.fetch(conn, name).oid

        def dump(self, obj):
            return obj

    conn.adapters.register_dumper(bytes, Raw)
    assert one(conn, f"SELECT %t::{name}", text, binary=True) == (wire,)
    assert one(conn, "SELECT %b", wire) == (text,)
    for damaged in [wire[:-1], wire + b"\0"]:
        with pytest.raises((psycopg.DataError, psycopg.errors.ProtocolViolation)):
            one(conn, "SELECT %b", damaged)


@pytest.mark.parametrize(
    ("kind", "size", "to_text"),
    [
        ("bigint", 8, lambda raw: str(int.from_bytes(raw, "big", signed=True))),
        ("uuid", 16, lambda raw: str(uuid.UUID(bytes=raw))),
        ("objectid", 12, bytes.hex),
    ],
)
def test_tokens_are_those_of_an_independent_aes_siv(conn, kind, size, to_text):
    source = random.Random(1)
    for context in ["", "orders", "bücher", "c" * 1024] * 25:
        key, raw = source.randbytes(32), source.randbytes(size)
        sealed = AESSIV(key).encrypt(raw, [context.encode()])
        token = base64.urlsafe_b64encode(sealed).decode().rstrip("=")
        sql = f"SELECT id_mask_{kind}(%s, %s, %s), id_unmask_{kind}(%s, %s, %s)::text"
        assert one(conn, sql, to_text(raw), key, context, token, key, context) == (
            token,
            to_text(raw),
        )


@pytest.mark.parametrize(
    ("form", "encode"),
    [
        ("base57", shortuuid.encode),
        ("base58", lambda value: base58.b58encode_int(value.int).decode().rjust(22, "1")),
        ("base64url", lambda value: base64.urlsafe_b64encode(value.bytes).decode()[:22]),
    ],
)
def test_short_uuids_are_those_of_their_own_libraries(conn, form, encode):
    source = random.Random(2)
    for bits in range(1, 129):
        value = uuid.UUID(int=source.getrandbits(bits))
        sql = "SELECT uuid_encode(%s, %s), uuid_decode(%s, %s)"
        assert one(conn, sql, value, form, encode(value), form) == (encode(value), value)


def test_base58_is_read_as_bitcoin_s_library_writes_it(conn):
    source = random.Random(3)
    for bits in range(129):
        value = uuid.UUID(int=source.getrandbits(bits))
        unpadded = base58.b58encode(value.bytes).decode()
        assert one(conn, "SELECT uuid_decode(%s, 'base58')", unpadded) == (value,)
    for cut_short in ["", "2", "111111111111111"]:
        with pytest.raises(psycopg.errors.InvalidTextRepresentation):
            one(conn, "SELECT uuid_decode(%s, 'base58')", cut_short)


def test_masked_uuids_are_those_of_python_uuidv47(conn):
    source = random.Random(4)
    for _ in range(200):
        key = source.randbytes(16)
        python_uuidv47.set_keys(*(int.from_bytes(half, "little") for half in (key[:8], key[8:])))
        value = uuid.UUID(int=uuid.UUID(int=source.getrandbits(128), version=4).int | 7 << 76)
        masked = uuid.UUID(python_uuidv47.encode(str(value)))
        sql = "SELECT uuidv7_mask(%s, %s), uuidv7_unmask(%s, %s)"
        assert one(conn, sql, value, key, masked, key) == (masked, value)


def test_tsids_are_those_of_tsidpy(conn):
    (ours,) = one(conn, "SELECT tsid_encode(snowflake_generate('tsid'))")
    for tsid in [TSID.from_string(ours), TSID.create()]:
        sql = "SELECT id, tsid_encode(id), snowflake_timestamp(id, 'tsid') FROM tsid_decode(%s) id"
        number, text, time = one(conn, sql, tsid.to_string())
        assert (number, text) == (tsid.number, tsid.to_string())
        assert round(time.timestamp() * 1000) == tsid.timestamp
