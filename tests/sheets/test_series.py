from datetime import date, datetime

import pandas as pd
import pyarrow as pa
import pytest

from wrangler.sheets.series import texts

TENTHS = pd.Series([0.1, None, 2.0, 0.1], dtype="float32")
MOMENTS = pd.Series([datetime(2024, 3, 5), None, datetime(2024, 3, 6, 9, 30)])


@pytest.mark.parametrize(
    "kind",
    ["float16", "float32", "Float32", "float32[pyarrow]", "category", "Sparse[float32]"],
)
def test_narrow_floats_keep_their_short_spelling(kind):
    assert texts(TENTHS.astype(kind)) == ["0.1", "", "2", "0.1"]


@pytest.mark.parametrize("kind", ["datetime64[ns]", "timestamp[us][pyarrow]", "category", object])
def test_midnight_keeps_its_time_only_among_times(kind):
    assert texts(MOMENTS.astype(kind)) == ["2024-03-05 00:00:00", "", "2024-03-06 09:30:00"]
    assert texts(MOMENTS.astype(kind)[:2]) == ["2024-03-05", ""]


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (pd.Series([0.1 + 0.2, 0.0, None], dtype=pd.SparseDtype(float, 0.0)), ["0.3", "0", ""]),
        (pd.Series([7, 0], dtype="Sparse[int]"), ["7", "0"]),
        (pd.Series([2**60 + 1, None], dtype="Int64"), ["1152921504606846977", ""]),
        (pd.Series([1, True, 1.5, "e\u0301", None, [1]]), ["1", "TRUE", "1.5", "é", "", "[1]"]),
        (pd.Series(["NA", None]), ["NA", ""]),
        (pd.Series([date(2024, 3, 5), None], dtype="date32[pyarrow]"), ["2024-03-05", ""]),
        (MOMENTS[:2].dt.tz_localize("UTC"), ["2024-03-05 00:00:00+00:00", ""]),
        (pd.Series([pd.Timestamp("2024-03-05 01:00:00.000000001")]), ["2024-03-05 01:00:00.000000001"]),
        (pd.Series(pd.to_timedelta(["90min", None])), ["0 days 01:30:00", ""]),
        (pd.Series(pd.arrays.ArrowExtensionArray(pa.array(TENTHS[:2]).dictionary_encode())), ["0.1", ""]),
        (pd.Series([], dtype=float), []),
    ],
)
def test_other_kinds_of_column(series, expected):
    assert texts(series) == expected
