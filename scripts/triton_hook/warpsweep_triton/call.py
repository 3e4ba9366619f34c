"""One launch of a Triton kernel, whether the program makes it or torch.compile."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from .records import Config, Groups
from .space import Space

OPTIONS = ("num_warps", "num_stages")
Build = Callable[[], Any]  # Gives Triton's CompiledKernel. It needs no device, and holds no tensor.


class Hindrance(Exception):
    """Its text continues "It keeps its Triton config: ..."."""


class Call(ABC):
    origin: str
    arguments: Sequence[Any]

    @staticmethod
    def name_for(source: str, details: object) -> str:
        return f"{digest(source)}-{digest(f'{details} {platform()}')}"

    @abstractmethod
    def name(self) -> str:
        """For the kernel with its types and constants, on this device. It is the same in every run."""

    @abstractmethod
    def groups(self, config: Config | None = None) -> Groups: ...

    @abstractmethod
    def launch(self, config: Config | None = None, arguments: Sequence[Any] | None = None) -> Any:
        """Gives what the program's own launch would."""

    @abstractmethod
    def space(self, result: Any) -> Space:
        """After the launch, with what that gave. Raises a Hindrance."""

    @abstractmethod
    def build(self, config: Config, result: Any) -> Build: ...

    @abstractmethod
    def may_index_by_floats(self) -> bool:
        """So that other values in its tensors could make it fault."""

    def derived_constants(self, config: Config) -> dict[str, Any]:
        """Those that follow from the config and the arguments."""
        return {}

    def text(self, config: Config) -> str:
        return config_text(config)

    def integers(self) -> list[int]:
        return [each for each in self.arguments if type(each) is int and -(2**63) <= each < 2**63]

    def sizes(self, config: Config) -> str:
        """Equal for calls that are alike to that config. Other constants may rely on any integer, options on none."""
        switches = [bool(each) for each in self.arguments if isinstance(each, bool | float)]
        integers = self.integers() if any(name not in OPTIONS for name in config) else []
        return " ".join(map(str, [*self.groups(), *switches, *integers, *self.derived_constants(config).values()]))


def config_text(values: dict[str, Any]) -> str:
    options = [name for name in (*OPTIONS, "num_ctas", "maxnreg") if name in values]
    constants = {name: value for name, value in values.items() if name not in options}
    return f"triton.Config({', '.join([repr(constants), *(f'{name}={values[name]}' for name in options)])})"


def three_sizes(grid: Sequence[Any]) -> Groups:
    return (*map(int, grid), 1, 1)[:3]


def require_plain(argument: object) -> None:
    import torch

    if not isinstance(argument, torch.Tensor | int | float | None):
        raise Hindrance(f"it takes a {type(argument).__name__}, and only tensors and numbers can be copied for a trial")


@cache
def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def platform() -> str:
    import torch

    return platform_of(torch.cuda.current_device())


@cache
def platform_of(device: int) -> str:
    import torch
    import triton

    return f"{torch.cuda.get_device_name(device)} {triton.__version__}"
