"""Parquet, streamed through DuckDB."""

import duckdb

from comity.errors import InputError
from comity.files.duck import connect, literal_path
from comity.files.readers.source import Rows, Sheet, Source, check_width


def read(source: Source) -> Sheet:
    path = literal_path(source.path)

    def rows() -> Rows:
        with connect() as connection:
            types = map(str, connection.read_parquet(path, hive_partitioning=False).types)
            # Times with a zone come out as UTC; handing over the zone would need another library.
            values = ", ".join(
                f"make_timestamp(epoch_us(#{n}))" if kind == "TIMESTAMP WITH TIME ZONE" else f"#{n}"
                for n, kind in enumerate(types, 1)
            )
            query = f"SELECT {values} FROM read_parquet(?, hive_partitioning = false)"
            cursor = connection.execute(query, [path])
            number = 0
            while batch := cursor.fetchmany(256):
                for row in batch:
                    number += 1
                    yield number, dict(zip(columns, row, strict=True))

    try:
        with connect() as connection:
            size = "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)"
            source.check_unpacked_size(connection.execute(size, [path]).fetchall()[0][0])
            columns = connection.read_parquet(path, hive_partitioning=False).columns
        check_width(len(columns))
        return Sheet(columns, sum(1 for _ in rows()), rows, "row")
    except duckdb.Error as error:
        raise InputError("It is not a readable Parquet file: export it again.") from error
