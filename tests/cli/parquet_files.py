"""The tests' Parquet files, and a writer of those that no other writer would make."""

import os
import pathlib
import struct

from support import SOURCE

VIDEOS = SOURCE / "tests/data/parquet"
# CI also gives the files that today's pyarrow, DuckDB and Polars write.
PARQUET = pathlib.Path(os.environ.get("FRAMEPICK_PARQUET", VIDEOS))
UNCOMPRESSED, SNAPPY, LZO, HADOOP_LZ4, ZSTD = 0, 1, 3, 5, 6
INT64, FLOAT, DOUBLE, BYTES = 2, 4, 5, 6
BLOCK = 1 << 16


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def thrift(value):
    """Its type and bytes. A dict is a struct, by its fields' ids."""
    if isinstance(value, int):
        return 6, varint(2 * value)
    if isinstance(value, bytes):
        return 8, varint(len(value)) + value
    if isinstance(value, list):
        return 9, b"\xfc" + varint(len(value)) + b"".join(thrift(each)[1] for each in value)
    fields = ((number, *thrift(each)) for number, each in value.items())
    return 12, b"".join(bytes([kind]) + varint(2 * n) + data for n, kind, data in fields) + b"\0"


def snappy_literals(data, size=BLOCK):
    pieces = (data[start : start + size] for start in range(0, len(data), size))
    tags = (b"\xfc" + struct.pack("<I", len(piece) - 1) + piece for piece in pieces)
    return varint(len(data)) + b"".join(tags)


def footer(fields):
    data = thrift(fields)[1]
    return data + struct.pack("<I", len(data)) + b"PAR1"


def write_cells(name, groups, codec=UNCOMPRESSED, pack=bytes, header=()):
    """One required binary column, video, with a plain page for each row group."""
    data, described = bytearray(b"PAR1"), []
    for cells in groups:
        plain = b"".join(struct.pack("<I", len(cell)) + cell for cell in cells)
        stored = pack(plain)
        described.append({1: [{3: {4: codec, 5: len(cells), 9: len(data)}}], 3: len(cells)})
        page = {1: 0, 2: len(plain), 3: len(stored), 5: {1: len(cells), 2: 0}} | dict(header)
        data += thrift(page)[1] + stored
    schema = [{4: b"schema", 5: 1}, {1: 6, 3: 0, 4: b"video"}]
    ending = footer({2: schema, 3: sum(map(len, groups)), 4: described})
    pathlib.Path(name).write_bytes(data + ending)


def write_row(name, columns):
    """One row. A column is its physical type, its plain value and, for a list of one, True."""
    data, schema, chunks = bytearray(b"PAR1"), [{4: b"schema", 5: len(columns)}], []
    for title, (kind, value, *is_list) in columns.items():
        plain = struct.pack("<I", len(value)) + value if kind == BYTES else value
        if is_list:  # a run of one level for its repetition, and one for its definition
            plain = struct.pack("<IBBIBB", 2, 2, 0, 2, 2, 1) + plain
        text = {6: 0} if title == "path" else {}
        schema.append({1: kind, 3: 2 if is_list else 0, 4: title.encode()} | text)
        chunks.append({3: {4: UNCOMPRESSED, 5: 1, 9: len(data)}})
        data += thrift({1: 0, 2: len(plain), 3: len(plain), 5: {1: 1, 2: 0, 3: 3, 4: 3}})[1] + plain
    ending = footer({2: schema, 3: 1, 4: [{1: chunks, 3: 1}]})
    pathlib.Path(name).write_bytes(data + ending)
