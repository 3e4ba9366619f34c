"""From Python's values to a config's arguments. NumPy, PyTorch and CuPy are known by what their arrays offer."""

import ctypes
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .program import Error, Json

CHUNK_BYTES = 2**18
LONGEST_STRUCT = 256  # In scalars: the limit of a config's `integers`.
INFINITY_BITS = {"f8e5m2": 0x7C, "bf16": 0x7F80, "f16": 0x7C00, "f32": 0x7F80_0000, "f64": 0x7FF0 << 48}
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
    """A structured scalar has a length too."""
    import numpy as np

    return hasattr(value, "dtype") and hasattr(value, "__len__") and not isinstance(value, np.generic)


def is_structured(value: object) -> bool:
    return bool(getattr(getattr(value, "dtype", None), "names", None))


def type_of(value: Any) -> str:
    name = str(getattr(value, "dtype", {int: "int32", float: "float32", bool: "bool"}.get(type(value), type(value))))
    if name.removeprefix("torch.") not in TYPES:
        raise Error(f"a kernel cannot take {name}; pass an array, a number, a struct or None")
    return TYPES[name.removeprefix("torch.")]


def scalar_of(kind: str) -> str:
    return kind.partition("x")[0]


def bytes_of(scalar: str) -> int:
    return 1 if scalar.startswith("f8") else int(scalar.lstrip("biuf")) // 8


def scalars_in(dtype: Any, start: int = 0) -> Iterator[tuple[int, str]]:
    """The offset and type of each number in a struct."""
    import numpy as np

    if dtype.names:
        for name in dtype.names:
            field, offset = dtype.fields[name][:2]
            yield from scalars_in(field, start + offset)
    elif dtype.subdtype:
        for offset in range(0, dtype.itemsize, dtype.base.itemsize or 1):
            yield from scalars_in(dtype.base, start + offset)
    else:
        scalar = scalar_of(type_of(np.empty(0, dtype)))
        yield from ((start + offset, scalar) for offset in range(0, dtype.itemsize, bytes_of(scalar)))


def layout_of(dtype: Any) -> dict[int, str]:
    """NumPy packs fields by default, and a kernel would read those from the wrong places."""
    layout = dict(scalars_in(dtype))
    if not layout:
        raise Error(f"the struct {dtype} is empty")
    if any(offset % bytes_of(scalar) or dtype.itemsize % bytes_of(scalar) for offset, scalar in layout.items()):
        raise Error(f"the fields of {dtype} do not lie as in a C struct; make the dtype with align=True")
    return layout


def padding_of(array: Any) -> list[int]:
    """The bytes of an element that belong to no field."""
    if not is_structured(array):
        return []
    used = {offset + i for offset, scalar in layout_of(array.dtype).items() for i in range(bytes_of(scalar))}
    return [offset for offset in range(array.dtype.itemsize) if offset not in used]


def struct_buffer_keys(array: Any) -> Json:
    """A buffer has one type. It is the struct's widest float, and all else is compared exactly."""
    layout, size = layout_of(array.dtype), array.dtype.itemsize
    scalars = sorted(set(layout.values()))
    floats = [scalar for scalar in scalars if scalar[0] not in "iu"]
    kind = max(floats, key=bytes_of) if floats else scalars[0] if len(scalars) == 1 else "u8"
    every = size // bytes_of(kind)
    exact = [place for place in range(every) if floats and layout.get(place * bytes_of(kind)) != kind]
    if exact and every > LONGEST_STRUCT:
        kind, every, exact = "u8", size, []
    integers = {"integers": {"every": every, "at": exact}} if exact else {}
    return {"type": kind, "count": every * math.prod(array.shape), **integers}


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


def chunks_of(array: Any) -> Iterator[Any]:
    """Its values in C order, flat and on the host. No chunk is large, whatever the strides."""
    if not is_tensor(array) and not hasattr(array, "__cuda_array_interface__"):
        array = as_numpy(array)
    most = max(CHUNK_BYTES // max(getattr(array.dtype, "itemsize", 8), 1), 1)
    row_size = math.prod(array.shape[1:])
    if math.prod(array.shape) <= most:
        yield on_host(array).reshape(-1)
    elif row_size > most:
        for row in range(len(array)):
            yield from chunks_of(array[row])
    else:
        for row in range(0, len(array), most // row_size):
            yield on_host(array[row : row + most // row_size]).reshape(-1)


def raw_bytes(chunk: Any, padding: list[int]) -> bytes:
    """Padding is cleared, since NumPy leaves anything there."""
    import numpy as np

    if is_tensor(chunk):
        import torch

        return bytes(chunk.clone(memory_format=torch.contiguous_format).view(torch.uint8).numpy().tobytes())
    elements = np.frombuffer(chunk.tobytes(), np.uint8).reshape(-1, chunk.dtype.itemsize).copy()
    elements[:, padding] = 0
    return elements.tobytes()


def write(path: Path, pieces: Iterable[bytes]) -> None:
    try:
        with path.open("wb") as file:
            file.writelines(pieces)
    except OSError as error:
        raise Error(f"cannot save an array: {error}", 3) from error


def converted_like(output: Any, chunk: Any) -> Any:
    """Values may be rounded, but nothing more: a kernel that overflows or truncates in the same way would pass."""
    import numpy as np

    if is_tensor(chunk) == is_tensor(output) and chunk.dtype == output.dtype:
        return chunk
    if is_structured(chunk) or is_structured(output):
        raise Error(f"the expected values have the type {chunk.dtype}, and the output {output.dtype}")
    given, kind = as_numpy(chunk), type_of(output)
    if given.dtype.kind == "c" and not kind.endswith("x2"):
        raise Error(f"the expected values are complex, and the output's type is {kind}")
    misfit = Error(f"the expected values do not fit the output's type, {kind}")
    try:
        with np.errstate(all="ignore"):
            if is_tensor(output):
                import torch

                converted = torch.as_tensor(given.copy()).to(output.dtype)
            else:
                converted = given.astype(output.dtype)
            kept = as_numpy(converted)
            if kind[0] in "iu":
                # The first comparison may round both sides, and the second may wrap round.
                fits = (kept == given) & (kept.astype(given.dtype) == given)
            else:
                fits = np.isfinite(kept) == np.isfinite(given)
    except (OverflowError, TypeError, ValueError) as error:
        raise misfit from error
    if not np.all(fits):
        raise misfit
    return converted


def save_expected(expected: Any, output: Any, path: Path) -> None:
    if not is_array(expected):
        raise Error(f"an expected value must be an array, not {type(expected).__name__}")
    shapes = [[size for size in each.shape if size != 1] for each in (expected, output)]
    if math.prod(shapes[0]) != math.prod(shapes[1]) or (min(map(len, shapes)) > 1 and shapes[0] != shapes[1]):
        raise Error(f"the expected values have the shape {tuple(expected.shape)}, and the output {tuple(output.shape)}")
    padding = padding_of(output)
    write(path, (raw_bytes(converted_like(output, chunk), padding) for chunk in chunks_of(expected)))


def buffer_keys(array: Any, path: Path) -> Json:
    keys = struct_buffer_keys(array) if is_structured(array) else {"type": type_of(array)}
    padding = padding_of(array)
    write(path, (raw_bytes(chunk, padding) for chunk in chunks_of(array)))
    return {"count": math.prod(array.shape), **keys, "fill": {"file": str(path)}}


def holds_address(kind: Any, data: bytes) -> bool:
    """Whether these bytes of a ctypes type have a pointer that is not null."""
    if issubclass(kind, ctypes.Array):
        size = ctypes.sizeof(kind._type_) or 1
        return any(holds_address(kind._type_, data[at : at + size]) for at in range(0, len(data), size))
    if issubclass(kind, ctypes.Structure | ctypes.Union):
        fields = [field for base in kind.__mro__ for field in vars(base).get("_fields_", ())]
        return any(
            holds_address(member, data[getattr(kind, name).offset :][: ctypes.sizeof(member)])
            for name, member, *_ in fields
        )
    return any(data) and getattr(kind, "_type_", "P") not in tuple("?cubBhHiIlLqQfdgv")


def struct_keys(name: str, value: Any) -> Json:
    """Its bytes go as integers, which keeps any layout and any float."""
    import numpy as np

    data = raw_bytes(np.asarray(value).reshape(1), padding_of(value)) if is_structured(value) else bytes(value)
    if not is_structured(value) and holds_address(type(value), data):
        raise Error(f"{name} holds a pointer, which means nothing in the kernel's process; give its 'fields' in a dict")
    width = math.gcd(len(data), 4)
    words = enumerate(np.frombuffer(data, f"u{width}"))
    fields = [{"name": f"word{i}", "type": f"u{8 * width}", "value": int(word)} for i, word in words]
    return {"type": "struct", "fields": fields}


def number_keys(value: Any) -> Json:
    kind = type_of(value)
    number = value.item() if hasattr(value, "item") else value
    if kind == "u64" and number >= 2**63:  # A config's integers are signed.
        return {"type": "i64", "value": number - 2**64}
    if isinstance(number, complex):
        return {"type": kind, "value": [number.real, number.imag]}
    return {"type": kind, "value": int(number) if isinstance(number, bool) else number}


def is_infinite_or_nan(value: Any) -> bool:
    import numpy as np

    return isinstance(value, float | np.floating) and not math.isfinite(value)


def lane_keys(scalar: str, number: Any) -> Json:
    if not is_infinite_or_nan(number):
        return {"type": scalar, "value": number}
    infinity, width = INFINITY_BITS[scalar], 8 * bytes_of(scalar)
    bits = infinity | (infinity >> 1) if math.isnan(number) else infinity
    return {"type": f"i{width}", "value": bits - (2 ** (width - 1) if math.copysign(1, number) < 0 else 0)}


def with_finite_values(argument: Json) -> Json:
    """A config holds only finite numbers. So the others go as a struct of their bits, which any parameter takes."""
    if isinstance(argument.get("fields"), list):
        fields = [with_finite_values(each) if isinstance(each, dict) else each for each in argument["fields"]]
        return argument | {"fields": fields}
    value = argument.get("value")
    numbers = list(value) if isinstance(value, list | tuple) else [value]
    if not any(map(is_infinite_or_nan, numbers)):
        return argument
    scalar, _, lanes = str(argument.get("type")).partition("x")
    if (
        scalar not in INFINITY_BITS
        or lanes not in ("", "2", "4", "8", "16")
        or len(numbers) not in (1, int(lanes or 1))
    ):
        raise Error(f"the value of {argument.get('name')} is {value}, which needs a type such as f32, f64 or f32x2")
    numbers *= int(lanes or 1) // len(numbers)
    fields = [{"name": f"lane{i}", **lane_keys(scalar, number)} for i, number in enumerate(numbers)]
    return {key: item for key, item in argument.items() if key != "value"} | {"type": "struct", "fields": fields}


def keys_for(name: str, value: Any, folder: Path) -> Json:
    if isinstance(value, dict):
        keys = {key: item for key, item in value.items() if key != "data"}
        known = keys_for(name, value["data"], folder) if "data" in value else {}
        return {key: item for key, item in known.items() if key != "count" or "extent" not in keys} | keys
    if value is None:
        return {"type": "null"}
    if is_array(value):
        return buffer_keys(value, data_file(folder, name))
    if is_structured(value) or isinstance(value, ctypes.Structure | ctypes.Union):
        return struct_keys(name, value)
    return number_keys(value)


def argument_for(name: str, value: Any, folder: Path) -> Json:
    """A dict has a config's keys, and may have an array as its `data`."""
    return with_finite_values({"name": name} | keys_for(name, value, folder))
