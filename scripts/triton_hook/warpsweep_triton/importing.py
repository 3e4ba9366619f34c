"""Wraps Triton and torch.compile once the program imports them."""

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# The program may change its environment before it imports them.
RUN_FOLDER = os.environ.get("WARPSWEEP_CAPTURE_FOLDER", "")
LIBRARY = os.environ.get("CUDA_INJECTION64_PATH", "")
WRAPPERS = {"triton": "wrap_triton", "torch._inductor.runtime.triton_heuristics": "wrap_inductor"}


class Finder:
    def find_spec(self, name: str, path: "list[str] | None", target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in WRAPPERS:
            return None
        others = [each for each in sys.meta_path if hasattr(each, "find_spec") and not isinstance(each, Finder)]
        specs = (each.find_spec(name, path, target) for each in others)
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_wrap(module: ModuleType) -> None:
                execute(module)
                # A process may outlive the run.
                if module.__name__ == name and os.path.isdir(RUN_FOLDER):
                    getattr(import_module(".wrapping", __package__), WRAPPERS[name])(module)

            spec.loader.exec_module = execute_and_wrap  # type: ignore[method-assign]
        return spec


def watch_imports() -> None:
    if RUN_FOLDER and LIBRARY:
        sys.meta_path.insert(0, Finder())  # type: ignore[arg-type]
