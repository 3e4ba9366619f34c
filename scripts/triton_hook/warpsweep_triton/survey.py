"""Notes each kernel's other configs, and builds those of the costly kernels as the program ends."""

import atexit
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from .building import Built, build_all
from .call import Build, Call, Hindrance, digest
from .library import Launched, wait_until_idle
from .records import Config, Groups, Kernel, Sample, Variant, gist_of, orders, report_problem, write_kernel
from .task import Task

LEAST_SHARE = 0.03
MOST_KERNELS = 8
# A seed or a step count makes every call another.
MOST_SAMPLES_OF_A_GRID = 4
MOST_SAMPLES = 64


@dataclass
class Seen:
    record: Kernel
    configs: list[Config] = field(default_factory=list)
    listed: list[Config] = field(default_factory=list)
    builds: dict[str, Build] = field(default_factory=dict)  # By the names of their binaries.

    def wants(self, groups: Groups, integers: list[int]) -> bool:
        alike = [each.integers for each in self.record.samples if each.groups == groups]
        return integers not in alike and len(alike) < MOST_SAMPLES_OF_A_GRID and len(self.record.samples) < MOST_SAMPLES

    def add_sample(self, call: Call, result: Any, kernel_id: str) -> None:
        sample = Sample(call.groups(), call.integers(), [])
        self.record.samples.append(sample)
        for config in self.configs:
            # The program's own functions may refuse a config.
            with suppress(Exception):
                groups, build = call.groups(config), call.build(config, result)
                if min(groups) > 0:
                    binary = digest(f"{kernel_id} {config} {call.derived_constants(config)}")
                    self.builds.setdefault(binary, build)
                    sample.variants.append(Variant(config, call.text(config), config in self.listed, groups, binary))

    def record_with(self, built: dict[str, Built]) -> Kernel:
        samples = [
            replace(
                sample,
                variants=[
                    replace(each, shared_bytes=built[each.binary].shared_bytes)
                    for each in sample.variants
                    if not built[each.binary].failure
                ],
            )
            for sample in self.record.samples
        ]
        failure = next((each.failure for each in built.values() if each.failure), None)
        return replace(
            self.record, samples=samples, hindrance=None if any(each.variants for each in samples) else failure
        )


class Survey(Task):
    def __init__(self) -> None:
        self.seen: dict[Launched, Seen] = {}
        self.process = os.getpid()
        atexit.register(self.finish)

    def concerns(self, source: str) -> bool:
        return orders().most_configs > 0

    def after(self, call: Call, result: Any, launched: Launched) -> None:
        try:
            seen = self.seen.get(launched) or self.meet(call, result, launched)
        finally:
            groups = call.groups()  # Always last, since a grid function may keep its result.
        if seen.configs and seen.wants(groups, call.integers()):
            seen.add_sample(call, result, launched.id())
            call.groups()

    def meet(self, call: Call, result: Any, launched: Launched) -> Seen:
        seen = self.seen[launched] = Seen(Kernel(call.name(), call.origin, {}))
        try:
            space = call.space(result)
            seen.record.own, seen.listed, seen.configs = space.own, space.listed, space.configs(orders().most_configs)
        except Hindrance as why:
            seen.record.hindrance = str(why)
        unfinished = "its process ended without Python's clean-up, in which other configs are built"
        write_kernel(launched.id(), replace(seen.record, hindrance=seen.record.hindrance or unfinished))
        return seen

    def finish(self) -> None:
        if os.getpid() != self.process or not self.seen:
            return
        try:
            self.build_costly_kernels()
        except (Exception, KeyboardInterrupt) as error:
            with suppress(OSError):
                report_problem(f"other configs of Triton's kernels could not be built: {gist_of(error)}")

    def build_costly_kernels(self) -> None:
        wait_until_idle()
        shares = {each: each.share_of_time() for each, seen in self.seen.items() if not seen.record.hindrance}
        least_share = 0 if orders().names_kernels else LEAST_SHARE
        costly = [each for each in sorted(shares, key=shares.__getitem__, reverse=True) if shares[each] > least_share]
        costly = costly[:MOST_KERNELS]
        built = build_all({name: build for each in costly for name, build in self.seen[each].builds.items()})
        for launched in shares:
            seen = self.seen[launched]
            if launched in costly:
                record = seen.record_with({name: built[name] for name in seen.builds})
            else:
                hindrance = "only the costliest kernels get other configs; choose it with --kernel"
                record = replace(seen.record, samples=[], hindrance=hindrance)
            write_kernel(launched.id(), record)
