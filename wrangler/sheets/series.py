"""A pandas column as the texts of its cells."""

from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from wrangler.sheets.cells import cell_text, composed


def texts(series: pd.Series[Any]) -> list[str]:
    """Each cell as a spreadsheet would show it with no number format. A missing one is empty."""
    kind: Any = series.dtype
    if isinstance(kind, pd.CategoricalDtype):
        used = series.cat.remove_unused_categories().cat
        spelled = np.array([*texts(pd.Series(used.categories)), ""], dtype=object)
        return list(spelled[used.codes.to_numpy()])
    if isinstance(kind, pd.ArrowDtype) and hasattr(kind.pyarrow_dtype, "index_type"):
        return texts(series.astype(pd.ArrowDtype(kind.pyarrow_dtype.value_type)))
    if kind.kind == "f":
        width = kind.subtype if isinstance(kind, pd.SparseDtype) else getattr(kind, "numpy_dtype", kind)
        return _floats(series.to_numpy(dtype=width, na_value=np.nan))
    if kind.kind in "Mm":
        codes, moments = series.factorize()
        return list(np.array([*_moments(pd.Series(moments)), ""], dtype=object)[codes])
    return _objects(series.tolist())


def _floats(numbers: np.ndarray[Any, Any]) -> list[str]:
    distinct, codes = np.unique(numbers, return_inverse=True)
    if distinct.itemsize < 8:
        # Through text, or a 32-bit 0.1 would widen to 0.10000000149.
        distinct = distinct.astype(str).astype(float)
    return list(np.array(list(map(cell_text, distinct.tolist())), dtype=object)[codes])


def _moments(moments: pd.Series[Any]) -> list[str]:
    if isinstance(moments.dtype, np.dtype) and moments.dtype.kind == "M":
        # Python's own objects are much quicker to spell than those of pandas, but lack nanoseconds.
        plain = moments.to_numpy().astype("datetime64[us]")
        if (plain == moments.to_numpy()).all():
            return _objects(plain.tolist())
    return _objects(moments.tolist())


def _objects(cells: list[Any]) -> list[str]:
    """Midnight is a time like any other in a column that has times."""
    moments = [at for at, cell in enumerate(cells) if cell is not pd.NaT and isinstance(cell, datetime)]
    if any(cells[at].time() != time() for at in moments):
        for at in moments:
            cells[at] = str(cells[at])
    return [composed(cell if isinstance(cell, str) else cell_text(cell)) for cell in cells]
