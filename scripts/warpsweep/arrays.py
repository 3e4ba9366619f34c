"""From Python's values to a config's arguments. NumPy, PyTorch and CuPy are known by what their arrays offer."""

import cmath
from pathlib import Path
from typing import Any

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


def save(array: Any, like: Any, path: Path) -> int:
    """Writes its values in C order, in the type of `like`. Returns how many there are."""
    import numpy as np

    if not is_array(array):
        raise Error(f"an expected value must be an array, not {type(array).__name__}")
    array = given = on_host(array)
    if is_tensor(like):
        import torch

        array = torch.as_tensor(array).to(like.dtype).reshape(-1).contiguous()
        data = array.view(torch.uint8).numpy()
    else:
        array = array.double() if is_tensor(array) and array.is_floating_point() else array
        array = data = np.asarray(array).astype(like.dtype, order="C", copy=False).reshape(-1)
    # Or a kernel that overflows or truncates in the same way would pass.
    is_converted = type_of(like)[0] in "iu" and given.dtype != like.dtype
    if is_converted and array.tolist() != given.reshape(-1).tolist():
        raise Error(f"the expected values do not fit the output's type, {type_of(like)}")
    data.tofile(path)
    return len(array)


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
        lanes = [number.real, number.imag] if isinstance(number, complex) else None
        return {
            "name": name,
            "type": type_of(value),
            "value": lanes or (int(number) if number is True or number is False else number),
        }
    kind, path = type_of(value), folder / f"{name}.bin"
    return {"name": name, "type": kind, "count": save(value, value, path), "fill": {"file": str(path)}}
