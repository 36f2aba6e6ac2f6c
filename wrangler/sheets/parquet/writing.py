"""A Parquet file with some columns changed or added, and the others as they were."""

import json
import pickle
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from wrangler.sheets.blocks import Changes
from wrangler.sheets.grid import Layout, new_headers
from wrangler.sheets.parquet import values

Batch = Any

_GROUP_BYTES = 16 << 20
# Copies of the old schema, by which these programs would hide the new columns.
_STALE = (b"org.apache.spark.sql.parquet.row.metadata", b"parquet.avro.schema", b"avro.schema")
_CODECS = {
    "UNCOMPRESSED": "NONE",
    "LZ4_RAW": "LZ4",
    "LZ4": "LZ4",
    "ZSTD": "ZSTD",
    "GZIP": "GZIP",
    "BROTLI": "BROTLI",
}


class Writer:
    def __init__(self, schema: Any, metadata: Any, dates: Collection[int], layouts: Sequence[Layout]) -> None:
        self._old, self._metadata, self._dates = schema, metadata, dates
        self._new = dict(sorted(new_headers(layouts).items()))
        self._confidences = {layout.confidence for layout in layouts}
        changed = {
            column for layout in layouts for column in (layout.target, *layout.flags)
        } - self._new.keys()
        self._changed = {column for column in changed if not pa.types.is_nested(schema.types[column])}
        self._retyped = {column for column in self._changed if pa.types.is_null(schema.types[column])}
        self._retyped |= {
            column for column in self._changed & self._confidences if schema.types[column] != pa.float64()
        }

    def write(
        self, batches: Callable[[], Iterator[Batch]], parts: Iterable[Changes], file: IO[bytes]
    ) -> list[str]:
        """`parts` has the changes to each of the old file's `batches`. Returns messages for the user."""
        doubtful = {
            column
            for column in self._changed - self._retyped - self._confidences
            if not values.is_text(self._old.types[column])
        }
        if not doubtful:
            self._write(batches(), parts, file)
            return []
        # The last answer may be the one that does not fit, so they all wait, on the output's disk.
        with tempfile.TemporaryFile(
            dir=Path(file.name).parent if isinstance(file.name, str) else None
        ) as held:
            for batch, changes in zip(batches(), parts, strict=True):
                pickle.dump(changes, held)
                for column in doubtful - self._retyped:
                    answers = self._answers(column, changes)
                    if values.as_type(answers, batch.column(column), column in self._dates) is None:
                        self._retyped.add(column)
            end = held.tell()
            held.seek(0)
            self._write(batches(), iter(lambda: pickle.load(held) if held.tell() < end else None, None), file)
        return [
            f'"{field.name}" is now text, since some answers do not fit its type, {field.type}.'
            for field in map(self._old.field, sorted(doubtful & self._retyped))
        ]

    def _write(self, batches: Iterable[Batch], parts: Iterable[Changes], file: IO[bytes]) -> None:
        schema, stored = self._schema(), self._metadata
        leaves = [stored.schema.column(n) for n in range(stored.num_columns)]
        codec = stored.row_group(0).column(0).compression if stored.num_row_groups else None
        with pq.ParquetWriter(
            file,
            schema,
            compression=_CODECS.get(codec or "", "SNAPPY"),
            use_deprecated_int96_timestamps=any(leaf.physical_type == "INT96" for leaf in leaves),
        ) as writer:
            group, size = [], 0
            for batch, changes in zip(batches, parts, strict=True):
                columns = [
                    self._merged(column, changes, old) if column in self._changed else old
                    for column, old in enumerate(batch.columns)
                ]
                columns += [self._answers(column, changes) for column in self._new]
                group.append(pa.RecordBatch.from_arrays(columns, schema=schema))
                if (size := size + group[-1].nbytes) >= _GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group, size = [], 0
            if group:
                writer.write_table(pa.Table.from_batches(group))

    def _type(self, column: int) -> values.Type:
        return pa.float64() if column in self._confidences else pa.string()

    def _answers(self, column: int, changes: Changes) -> values.Array:
        own = changes[column]
        return pa.array(
            own if all(own) else [None if each == "" else each for each in own], self._type(column)
        )

    def _merged(self, column: int, changes: Changes, old: values.Array) -> values.Array:
        own, is_dates, new = changes[column], column in self._dates, self._answers(column, changes)
        if column in self._retyped:
            is_numbers = column in self._confidences
            old = (
                pa.array(map(_number, old.to_pylist()), new.type)
                if is_numbers
                else values.as_text(old, is_dates)
            )
        # A cell that is empty already keeps its own way of being so.
        texts = old.to_pylist() if values.is_text(old.type) else [None] * len(old)
        is_new = pa.array(
            [each not in (None, text) for each, text in zip(own, texts, strict=True)], pa.bool_()
        )
        is_plain = column in self._confidences or values.is_text(old.type)
        return values.merged(
            old, new.cast(old.type) if is_plain else values.as_type(new, old, is_dates), is_new
        )

    def _schema(self) -> Any:
        fields = list(self._old)
        for column in self._changed:
            kind = self._type(column) if column in self._retyped else fields[column].type
            fields[column] = fields[column].with_type(kind).with_nullable(True)
        fields += [pa.field(name, self._type(column)) for column, name in self._new.items()]
        metadata = {key: value for key, value in (self._old.metadata or {}).items() if key not in _STALE}
        if self._retyped and (pandas := self._old.pandas_metadata):
            # pandas would turn such a column back into what it was.
            names = {fields[column].name for column in self._retyped}
            for entry in (each for each in pandas["columns"] if each.get("field_name") in names):
                entry.update(pandas_type="object", numpy_type="object", metadata=None)
            metadata[b"pandas"] = json.dumps(pandas).encode()
        return pa.schema(fields, metadata or None)


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except TypeError, ValueError:
        return None
