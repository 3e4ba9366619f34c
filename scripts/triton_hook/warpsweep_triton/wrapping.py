"""Puts the hook between the program and Triton's launches. No fault of the hook's reaches the program."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache, wraps
from types import ModuleType
from typing import Any

from .call import Call
from .inductor_call import PRIVATE_NAMES, InductorCall
from .jit_call import Decorators, JitCall
from .library import ignored_launches, take_last_kernel
from .records import gist_of, orders, report_problem
from .survey import Survey
from .swapping import Application, Confirmation
from .task import Task

OLDEST_TRITON, NEWEST_TRITON = (3, 4), (3, 9)
Function = Callable[..., Any]


class ThreadState(threading.local):
    is_benchmarking = False
    decorators = Decorators()


state = ThreadState()


@contextmanager
def state_with(name: str, value: object) -> Iterator[None]:
    before = getattr(state, name)
    setattr(state, name, value)
    try:
        yield
    finally:
        setattr(state, name, before)


@contextmanager
def guarded() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        with suppress(OSError):
            report_problem(f"a Triton kernel was left as it is, after an error in warpsweep's hook: {gist_of(error)}")


@cache
def task() -> Task:
    tasks: dict[str, Callable[[], Task]] = {"survey": Survey, "confirm": Confirmation, "apply": Application}
    return tasks.get(orders().task, Task)()


def visit(source: Callable[[], str], describe: Callable[[], Call], launch: Callable[[], Any]) -> Any:
    """`launch` is the program's own, and what it raises passes through."""
    call = None
    with guarded():
        if not state.is_benchmarking and task().concerns(source()):
            call = describe()
            if config := task().before(call):
                result = call.launch(config)
                with guarded():
                    task().after_change(take_last_kernel())
                return result
            take_last_kernel()
    result = launch()
    with guarded():
        if call and (launched := take_last_kernel()):
            task().after(call, result, launched)
    return result


def wrap(owner: Any, name: str) -> Callable[[Function], None]:
    """The decorated function takes the original, and then that one's arguments."""

    def install(wrapper: Function) -> None:
        original = getattr(owner, name)
        untraced: list[Function] = []

        @wraps(original)
        def wrapped(*args: Any, **kwargs: Any) -> Any:
            # Below a frame that it gave up on, torch.compile would try to compile the hook.
            if not untraced and (disable := getattr(sys.modules.get("torch._dynamo"), "disable", None)):
                untraced.append(disable(wrapper))
            return (untraced[0] if untraced else wrapper)(original, *args, **kwargs)

        setattr(owner, name, wrapped)

    return install


def benchmark(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    with state_with("is_benchmarking", True), ExitStack() as stack:
        with guarded():
            stack.enter_context(ignored_launches())
        return original(*args, **kwargs)


def warn_at_launch(owner: Any, problem: str) -> None:
    @wrap(owner, "run")
    def run(original: Function, /, *args: Any, **kwargs: Any) -> Any:
        with guarded():
            report_problem(problem)
        return original(*args, **kwargs)


def doubt_about(version: str) -> str | None:
    with suppress(ValueError):
        if OLDEST_TRITON <= tuple(map(int, version.split(".")[:2])) <= NEWEST_TRITON:
            return None
    known = " to ".join(".".join(map(str, each)) for each in (OLDEST_TRITON, NEWEST_TRITON))
    return (
        f"the configs of Triton's kernels are left as they are: this is Triton {version}, and warpsweep knows {known}"
    )


def wrap_triton(triton: ModuleType) -> None:
    with guarded():
        if doubt := doubt_about(triton.__version__):
            return warn_at_launch(triton.JITFunction, doubt)
        wrap(triton.runtime.Autotuner, "_bench")(benchmark)

        @wrap(triton.runtime.Autotuner, "run")
        def autotune(original: Function, tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            with state_with("decorators", replace(state.decorators, autotuner=tuner)):
                return original(tuner, *args, **kwargs)

        @wrap(triton.runtime.Heuristics, "run")
        def derive(original: Function, rules: Any, /, *args: Any, **kwargs: Any) -> Any:
            heuristics = state.decorators.heuristics | rules.values
            with state_with("decorators", replace(state.decorators, heuristics=heuristics)):
                return original(rules, *args, **kwargs)

        @wrap(triton.JITFunction, "run")
        def run(original: Function, kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
            if kwargs.get("warmup") or "grid" not in kwargs:
                return original(kernel, *args, **kwargs)
            decorators = state.decorators
            # A config's hook may launch another kernel.
            if decorators.autotuner and decorators.autotuner.base_fn is not kernel.fn:
                decorators = Decorators()
            return visit(
                lambda: kernel.cache_key,
                lambda: JitCall(original, kernel, args, kwargs, decorators),
                lambda: original(kernel, *args, **kwargs),
            )


def wrap_inductor(heuristics: ModuleType) -> None:
    with guarded(), suppress(ModuleNotFoundError):
        import torch
        import triton

        tuners = heuristics.CachingAutotuner
        if doubt := doubt_about(triton.__version__):
            return warn_at_launch(tuners, doubt)
        if not all(hasattr(tuners, name) for name in PRIVATE_NAMES):
            problem = (
                f"torch.compile's kernels are left as they are: warpsweep does not know PyTorch {torch.__version__}"
            )
            return warn_at_launch(tuners, problem)
        wrap(tuners, "bench")(benchmark)

        @wrap(tuners, "run")
        def run(original: Function, tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            if list(kwargs) != ["stream"]:
                return original(tuner, *args, **kwargs)
            return visit(
                lambda: tuner.fn.src,
                lambda: InductorCall(original, tuner, args, kwargs["stream"]),
                lambda: original(tuner, *args, **kwargs),
            )
