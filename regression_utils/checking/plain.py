"""Plain data: all that passes between a student's code and the judge.

A plain value is None, a number, a string, a numeric array, a list of plain values, `{"panels": [...]}` for a figure,
or `{"other": type name}`. No object of the student's reaches a comparison, so none can claim to equal everything.
"""

import base64
import json
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

MAX_NUMBERS = 100_000
MAX_TEXT = 200
_DTYPES = {"floats": "<f8", "integers": "<i8"}


def to_plain(value: Any, depth: int = 0) -> Any:
    if value is None:
        return None
    if isinstance(value, str):
        return str(value)[:MAX_TEXT]
    if isinstance(value, numbers.Integral | np.bool_) and abs(int(value)) < 2**53:
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, list | tuple | range) and depth < 4 and len(value) <= MAX_NUMBERS:
        return [to_plain(item, depth + 1) for item in value]
    if hasattr(value, "savefig") or hasattr(value, "get_xlabel"):
        return {"panels": list(_panels(value.figure))}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.size > MAX_NUMBERS:
            return {"other": f"array {array.shape}"}
        if array.dtype.kind in "biuf":
            return np.array(array, dtype=float if array.dtype.kind == "f" else np.int64)
        if array.dtype.kind == "O":
            return to_plain(array.tolist(), depth + 1)
    return {"other": type(value).__name__}


def _panels(figure: Any) -> Iterator[dict[str, Any]]:
    for ax in figure.axes:
        dots = [np.asarray(collection.get_offsets()) for collection in ax.collections]
        lines = [(np.asarray(line.get_xydata()), line.get_linestyle() != "None") for line in ax.lines]
        yield {
            "x_label": ax.get_xlabel() or figure.get_supxlabel(),
            "y_label": ax.get_ylabel() or figure.get_supylabel(),
            "dots": [to_plain(points) for points in dots + [points for points, joined in lines if not joined]],
            "lines": [to_plain(points) for points, joined in lines if joined],
        }


def as_numbers(value: Any) -> np.ndarray | None:
    """The numbers in a plain value, or None. A row, a column and a flat vector come out the same."""
    if isinstance(value, list):
        items = [item if isinstance(item, int | float) else as_numbers(item) for item in value]
        if any(item is None for item in items) or len({getattr(item, "shape", ()) for item in items}) > 1:
            return None
    elif isinstance(value, int | float | np.ndarray):
        items = value  # type: ignore[assignment]
    else:
        return None
    return np.array(items, dtype=float).squeeze()


def describe(value: Any) -> str:
    """A short text that a student can read and, if it is small, paste into a cell."""
    if isinstance(value, dict):
        return str(value.get("other", "Figure"))
    if isinstance(value, list) and as_numbers(value) is None:
        return "(" + ", ".join(describe(item) for item in value[:6]) + ")"
    if value is None or isinstance(value, str):
        return repr(value)
    array = value if isinstance(value, np.ndarray) else np.asarray(as_numbers(value))
    number = {"all": lambda x: f"{x:.7g}"}
    return " ".join(np.array2string(array, separator=", ", threshold=30, formatter=number).split())  # type: ignore


def dumps(data: Any) -> str:
    return json.dumps(data, default=_encode, ensure_ascii=True, separators=(",", ":"))


def packed(data: Any) -> bytes:
    """One line for `loads`, with arrays as bytes: unreadable, but many times quicker to write and to read."""
    return json.dumps(data, default=_pack).encode() + b"\n"


def loads(text: str | bytes) -> Any:
    return json.loads(text, object_hook=_decode)


def _encode(array: np.ndarray) -> dict[str, Any]:
    return {"floats" if array.dtype.kind == "f" else "integers": array.ravel().tolist(), "shape": array.shape}


def _pack(array: np.ndarray) -> dict[str, Any]:
    key = "floats" if array.dtype.kind == "f" else "integers"
    return {key: base64.b64encode(array.astype(_DTYPES[key]).tobytes()).decode(), "shape": array.shape}


def _decode(item: dict[str, Any]) -> Any:
    for key, dtype in _DTYPES.items():
        if item.keys() == {key, "shape"}:
            entries = np.frombuffer(base64.b64decode(item[key]), dtype) if isinstance(item[key], str) else item[key]
            return np.array(entries, dtype).reshape(item["shape"])
    return item
