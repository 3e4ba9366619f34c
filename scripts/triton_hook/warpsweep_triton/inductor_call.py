"""A launch of a kernel that torch.compile wrote."""

import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .call import OPTIONS, Build, Call, Hindrance, require_plain, three_sizes
from .records import Config, Groups
from .space import Space

# Of these kinds, Inductor's code is right with any block size up to its own limit.
FREE_KINDS = ("POINTWISE", "REDUCTION", "PERSISTENT_REDUCTION")
FIXED_KINDS = ("TEMPLATE", "USER_AUTOTUNE")
PRIVATE_NAMES = (
    "_create_compile_meta",
    "_create_compile_options",
    "_interpret_args_grid",
    "_precompile_config",
    "autotune_to_one_config",
    "bench",
)


@dataclass
class Memory:
    """What is too slow to work out for each launch."""

    tuner: Any  # So that no other takes its id.
    groups: dict[tuple[int, ...], Groups] = field(default_factory=dict)
    launchers: dict[tuple[Any, ...], Callable[..., Any]] = field(default_factory=dict)


memories: dict[int, Memory] = {}


class InductorCall(Call):
    origin = "compiler"

    def __init__(self, run: Callable[..., Any], tuner: Any, args: Sequence[Any], stream: int) -> None:
        self.run, self.tuner, self.arguments, self.stream = run, tuner, args, stream
        self.memory = memories.get(id(tuner)) or memories.setdefault(id(tuner), Memory(tuner))

    def name(self) -> str:
        return self.name_for(self.tuner.fn.src, self.tuner.triton_meta["signature"])

    def own_config(self) -> Any:
        """Inductor chooses it at the first launch, which may be this one."""
        if not self.tuner.launchers:
            self.tuner.precompile()
        if len(self.tuner.launchers) > 1:
            self.tuner.autotune_to_one_config(*self.arguments)
        return self.tuner.launchers[0].config

    def config_with(self, config: Config) -> Any:
        changed = copy.copy(self.own_config())
        changed.kwargs = changed.kwargs | {name: value for name, value in config.items() if name not in OPTIONS}
        changed.num_warps, changed.num_stages = config["num_warps"], config["num_stages"]
        return changed

    def groups(self, config: Config | None = None) -> Groups:
        if config:
            return self.groups_of(self.config_with(config))
        own = self.own_config()
        key = (id(own), *self.integers())
        if key not in self.memory.groups:
            self.memory.groups[key] = self.groups_of(own)
        return self.memory.groups[key]

    def groups_of(self, config: Any) -> Groups:
        return three_sizes(self.tuner._interpret_args_grid(self.arguments, config)[1])

    def launch(self, config: Config | None = None, arguments: Sequence[Any] | None = None) -> Any:
        if not config:
            return self.run(self.tuner, *(arguments or self.arguments), stream=self.stream)
        key = tuple(config.items())
        if key not in self.memory.launchers:
            restore_source(self.tuner)
            self.memory.launchers[key] = self.tuner._precompile_config(self.config_with(config)).make_launcher()
        return self.memory.launchers[key](*(arguments or self.arguments), stream=self.stream)

    def space(self, result: Any) -> Space:
        from torch._inductor.runtime.hints import TRITON_MAX_BLOCK

        for argument in self.arguments:
            require_plain(argument)
        kind, own = self.tuner.heuristic_type.name, self.own_config()
        if kind not in FREE_KINDS + FIXED_KINDS or self.tuner.inductor_meta.get("RSPLIT_SIZE"):
            raise Hindrance("torch.compile wrote it for that one config")
        hints = self.tuner.size_hints if kind in FREE_KINDS and isinstance(self.tuner.size_hints, dict) else {}
        blocks = {
            name: min(TRITON_MAX_BLOCK[axis.upper()], size)
            for axis, size in hints.items()
            if (name := f"{axis.upper()}BLOCK") in own.kwargs
        }
        blocks = {name: max(limit, own.kwargs[name]) for name, limit in blocks.items()}
        values = {name: own.kwargs[name] for name in blocks} | {name: getattr(own, name) for name in OPTIONS}
        return Space(values, blocks, has_stages="tl.dot" in self.tuner.fn.src)

    def may_index_by_floats(self) -> bool:
        return bool(re.search(r"tmp\d+\.to\(tl\.u?int(8|16|32|64)\)|while ", self.tuner.fn.src))

    def build(self, config: Config, result: Any) -> Build:
        return partial(compile_config, self.tuner, self.config_with(config))


def restore_source(tuner: Any) -> None:
    """A kernel from a cache or another process comes without its function."""
    if tuner.fn.fn is None:
        tuner.fn = tuner._reload_kernel().fn


def compile_config(tuner: Any, config: Any) -> Any:
    import triton
    from triton.backends.compiler import GPUTarget

    restore_source(tuner)
    meta = tuner._create_compile_meta(config)
    source = triton.compiler.ASTSource(tuner.fn, meta["signature"], meta["constants"], meta["configs"][0])
    target = GPUTarget(meta["device_type"], meta["cc"], 32)
    return triton.compile(source, target=target, options=tuner._create_compile_options(config, meta))
