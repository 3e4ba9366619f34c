"""From Python's values to a config's arguments. NumPy, PyTorch and CuPy are known by what their arrays offer."""

import cmath
import math
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .program import Error, Json

TYPES = {f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)} | {f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)}
TYPES |= {
    "bool": "u8",
    "float16": "f16",
    "float32": "f32",
    "float64": "f64",
    "complex64": "f32x2",
    "complex128": "f64x2",
}
TYPES |= {"bfloat16": "bf16", "float8_e4m3fn": "f8e4m3", "float8_e5m2": "f8e5m2"}


def is_tensor(value: object) -> bool:
    return hasattr(value, "detach")


def is_array(value: object) -> bool:
    return hasattr(value, "dtype") and hasattr(value, "__len__")


def type_of(value: Any) -> str:
    name = str(getattr(value, "dtype", {int: "int32", float: "float32", bool: "bool"}.get(type(value), type(value))))
    if name.removeprefix("torch.") not in TYPES:
        raise Error(f"a kernel cannot take {name}; pass an array or a number of a plain type")
    return TYPES[name.removeprefix("torch.")]


def on_host(array: Any) -> Any:
    if is_tensor(array):
        return array.detach().cpu().resolve_conj()
    return array.get() if hasattr(array, "__cuda_array_interface__") else array


def as_numpy(array: Any) -> Any:
    """NumPy lacks some of PyTorch's floats, and a double holds them all."""
    import numpy as np

    return np.asarray(array.double() if is_tensor(array) and array.is_floating_point() else array)


def data_file(folder: Path, name: str) -> Path:
    return folder / f"{quote(name, safe='')}.bin"


def save(array: Any, path: Path) -> int:
    """Writes its values in C order. Returns how many there are."""
    flat = on_host(array).reshape(-1)
    if is_tensor(flat):
        import torch

        flat.contiguous().view(torch.uint8).numpy().tofile(path)
    else:
        as_numpy(flat).tofile(path)
    return len(flat)


def converted_like(output: Any, expected: Any) -> Any:
    """They may be rounded, but nothing more: a kernel that overflows or truncates in the same way would pass."""
    import numpy as np

    if not is_array(expected):
        raise Error(f"an expected value must be an array, not {type(expected).__name__}")
    shapes = [[size for size in each.shape if size != 1] for each in (expected, output)]
    if math.prod(shapes[0]) != math.prod(shapes[1]) or (min(map(len, shapes)) > 1 and shapes[0] != shapes[1]):
        raise Error(f"the expected values have the shape {tuple(expected.shape)}, and the output {tuple(output.shape)}")
    if expected.dtype == output.dtype:
        return expected
    given, kind = as_numpy(on_host(expected)), type_of(output)
    if given.dtype.kind == "c" and not kind.endswith("x2"):
        raise Error(f"the expected values are complex, and the output's type is {kind}")
    if is_tensor(output):
        import torch

        converted = torch.as_tensor(given.copy()).to(output.dtype)
    else:
        with np.errstate(all="ignore"):
            converted = given.astype(output.dtype)
    kept = as_numpy(converted)
    is_integer = kind[0] in "iu"
    fits = kept.tolist() == given.tolist() if is_integer else (np.isfinite(kept) == np.isfinite(given)).all()
    if not fits:
        raise Error(f"the expected values do not fit the output's type, {kind}")
    return converted


def argument_for(name: str, value: Any, folder: Path) -> Json:
    """A dict has a config's keys, and may have an array as its `data`."""
    if isinstance(value, dict):
        keys = {key: item for key, item in value.items() if key != "data"}
        known = argument_for(name, value["data"], folder) if "data" in value else {"name": name}
        return {key: item for key, item in known.items() if key != "count" or "extent" not in keys} | keys
    if not is_array(value):
        number = value.item() if hasattr(value, "item") else value
        if not cmath.isfinite(number if isinstance(number, float | complex) else 0):
            raise Error(f"the value of {name} is {number}, and a config holds only finite ones")
        if type_of(value) == "u64" and number >= 2**63:  # A config's integers are signed.
            return {"name": name, "type": "i64", "value": number - 2**64}
        lanes = [number.real, number.imag] if isinstance(number, complex) else None
        return {
            "name": name,
            "type": type_of(value),
            "value": lanes or (int(number) if number is True or number is False else number),
        }
    kind, path = type_of(value), data_file(folder, name)
    return {"name": name, "type": kind, "count": save(value, path), "fill": {"file": str(path)}}
