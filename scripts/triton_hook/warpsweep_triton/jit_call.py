"""A launch that the program makes itself, as `kernel[grid](...)`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import prod
from typing import Any

from .call import OPTIONS, Build, Call, Hindrance, config_text, require_plain, three_sizes
from .records import Config, Groups
from .space import Space

LARGEST_BLOCK = 1 << 16


@dataclass
class Decorators:
    """Those through which a launch has come."""

    autotuner: Any = None
    heuristics: dict[str, Callable[[dict[str, Any]], Any]] = field(default_factory=dict)


class Reads(dict[str, Any]):
    """Notes which names a grid function reads."""

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values)
        self.names: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        self.names.add(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self.names.add(name)
        return super().get(name, default)


class JitCall(Call):
    def __init__(
        self, run: Callable[..., Any], kernel: Any, args: Sequence[Any], kwargs: dict[str, Any], decorators: Decorators
    ) -> None:
        self.run, self.kernel, self.decorators = run, kernel, decorators
        self.origin = "autotune" if decorators.autotuner else "call"
        self.grid = kwargs["grid"]
        self.positional = kernel.arg_names[: len(args)]
        self.given = dict(zip(self.positional, args, strict=True))
        self.given |= {name: value for name, value in kwargs.items() if name not in ("grid", "warmup")}
        self.constants = [each.name for each in kernel.params if each.is_constexpr]
        self.variables = [name for name in kernel.arg_names if name in self.given and name not in self.constants]
        self.arguments = [self.given[name] for name in self.variables]

    def name(self) -> str:
        tuner = self.decorators.autotuner
        chosen = {name for each in tuner.configs for name in each.all_kwargs()} if tuner else set()
        details = [
            (
                name,
                getattr(value, "dtype", type(value)) if name in self.variables else getattr(value, "cache_key", value),
            )
            for name, value in self.given.items()
            if name not in chosen and name not in self.decorators.heuristics
        ]
        return self.name_for(self.kernel.cache_key, details)

    def values_with(self, config: Config | None) -> dict[str, Any]:
        if not config:
            return self.given
        values = self.given | config
        for name, heuristic in self.decorators.heuristics.items():
            if name not in config:
                values[name] = heuristic(values)
        return values

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {each.name: each.default for each in self.kernel.params if each.has_default}

    def groups(self, config: Config | None = None) -> Groups:
        return three_sizes(self.grid(self.defaults | self.values_with(config)) if callable(self.grid) else self.grid)

    def launch(self, config: Config | None = None, arguments: Sequence[Any] | None = None) -> Any:
        values = self.values_with(config) | dict(zip(self.variables, arguments or self.arguments, strict=True))
        if not config or arguments:
            return self.call_triton(values, warmup=False)
        # The program may launch what it gets back, on its own grid.
        own = self.call_triton(self.given, warmup=True)
        own._init_handles()
        self.call_triton(values, warmup=False)
        self.groups()  # A grid function may keep its last result.
        return own

    def call_triton(self, values: dict[str, Any], warmup: bool) -> Any:
        keywords = {name: value for name, value in values.items() if name not in self.positional}
        return self.run(self.kernel, *map(values.get, self.positional), grid=self.grid, warmup=warmup, **keywords)

    def space(self, result: Any) -> Space:
        for argument in self.arguments:
            require_plain(argument)
        if self.kernel.pre_run_hooks or set(OPTIONS) & set(self.positional):
            raise Hindrance("it has a hook that runs before it, or takes num_warps or num_stages by position")
        values = self.defaults | self.given | {name: getattr(result.metadata, name) for name in OPTIONS}
        free = [name for name in self.constants if type(values[name]) is int and name not in OPTIONS]
        tuner = self.decorators.autotuner
        # Such a hook may prepare the arguments for its own constants.
        if tuner and any(each.pre_hook for each in tuner.configs):
            tuner, free = None, []
        blocks = [
            name for name in self.names_that_the_grid_reads() if name in free and self.is_block_size(name, values)
        ]
        rivals = self.rival_configs(tuner) if tuner else []
        varied = [
            name
            for name in free
            if name in blocks or any(each.get(name, values[name]) != values[name] for each in rivals)
        ]
        own = {name: values[name] for name in (*varied, *OPTIONS)}
        listed = [
            own | {name: each[name] for name in own if name in each}
            for each in rivals
            if all(type(value) is int if name in own else values.get(name) == value for name, value in each.items())
        ]
        code = result.asm.get("ttir", "")
        return Space(own, dict.fromkeys(blocks, LARGEST_BLOCK), listed, "scf.for" in code and "tt.dot" in code)

    def rival_configs(self, tuner: Any) -> list[dict[str, Any]]:
        chosen = tuner.best_config.all_kwargs()
        keywords = {name: value for name, value in self.given.items() if name not in (*self.positional, *chosen)}
        pruned = tuner.prune_configs(keywords | {"grid": self.grid, "warmup": False}) if len(tuner.configs) > 1 else []
        return [each.all_kwargs() for each in pruned]

    def names_that_the_grid_reads(self) -> list[str]:
        reads = Reads(self.defaults | self.given)
        if callable(self.grid):
            self.grid(reads)
        return [name for name in self.constants if name in reads.names]

    def is_block_size(self, name: str, values: dict[str, Any]) -> bool:
        """And not a size of the problem, or a number of parts, with which the grid would grow."""
        if values[name] < 1:
            return False
        smaller, larger = (prod(self.groups({name: size})) for size in (max(values[name] // 16, 1), values[name] * 16))
        return larger < smaller

    def may_index_by_floats(self) -> bool:
        code = self.call_triton(self.given, warmup=True).asm.get("ttir", "fptosi")
        return any(word in code for word in ("fptosi", "fptoui", "tt.assert", "scf.while"))

    def derived_constants(self, config: Config) -> dict[str, Any]:
        values = self.values_with(config)
        return {name: values[name] for name in self.decorators.heuristics}

    def text(self, config: Config) -> str:
        tuner = self.decorators.autotuner
        chosen = tuner.best_config.all_kwargs() if tuner else {}
        return config_text({name: value for name, value in chosen.items() if (name, value) != ("num_ctas", 1)} | config)

    def build(self, config: Config, result: Any) -> Build:
        import triton

        values = self.values_with(config)
        if any(values[name] is not self.given[name] and values[name] != self.given[name] for name in self.variables):
            raise Hindrance("its heuristics change more than its constants")
        constants = result.src.constants | {
            (self.kernel.arg_names.index(name),): values[name]
            for name in self.constants
            if name in config or name in self.decorators.heuristics
        }
        # The metadata holds the options, and has been through JSON.
        options = {
            name: tuple(each) if type(each) is list else each for name, each in result.metadata._asdict().items()
        }
        options |= {name: values[name] for name in OPTIONS if name in values}
        source = type(result.src)(self.kernel, result.src.signature, constants, result.src.attrs)
        return partial(triton.compile, source, target=result.metadata.target, options=options)
