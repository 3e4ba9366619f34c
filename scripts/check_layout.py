"""Checks that includes run one way, and that nothing outside src/backends/ asks which back end it has."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"
BACKENDS = [path.parent.name for path in SOURCES.glob("backends/*/CMakeLists.txt")]
DECLARATION = r"^ *add_(?:module|capture_library)\((.*?)\)"


def declared_modules() -> dict[str, list[str]]:
    """Each folder that the build makes a library of, with the folders that it names as below it."""
    text = "".join(path.read_text() for path in SOURCES.rglob("CMakeLists.txt"))
    named = {words[0]: words[1:] for words in map(str.split, re.findall(DECLARATION, text, re.M | re.S))}
    folders = {folder.replace("/", "_"): folder for folder in named}
    modules = {folder: [folders[name] for name in names if name in folders] for folder, names in named.items()}
    modules["backends"].append("backends/seam")
    for backend in BACKENDS:  # Its capture library may compile some of the back end's own files.
        modules.get(f"backends/{backend}/capture", []).append(f"backends/{backend}")
    return modules


def all_below(module: str, modules: dict[str, list[str]], above: tuple[str, ...] = ()) -> set[str]:
    if module in above:
        sys.exit(f"the modules form a cycle: {' > '.join([*above, module])}")
    return {module}.union(*(all_below(each, modules, (*above, module)) for each in modules[module]))


def faults() -> Iterator[str]:
    modules = declared_modules()
    below = {module: all_below(module, modules) for module in modules}

    def module_of(path: str) -> str:
        return max((module for module in modules if path.startswith(module + "/")), key=len)

    for path in sorted([*SOURCES.glob("*/**/*.h"), *SOURCES.glob("*/**/*.cpp")]):
        name = str(path.relative_to(SOURCES))
        if name == "backends/table.cpp":
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            included = re.match(r'#include "(.*)"', line)
            if included and module_of(included[1]) not in below[module_of(name)]:
                yield f"src/{name}:{number}: {module_of(included[1])} is not below {module_of(name)}"
            is_own = any(name.startswith(f"backends/{backend}/") for backend in BACKENDS)
            if not is_own and re.search(rf'"({"|".join(BACKENDS)})[":]|\b({"|".join(BACKENDS)})::', line, re.I):
                yield f"src/{name}:{number}: ask the back end's row what it can do"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
