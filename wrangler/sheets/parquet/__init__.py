"""Parquet files. Only the modules that need pyarrow import it, so a process that fills blocks does not."""

MAGIC = b"PAR1"
SUFFIX = ".parquet"
