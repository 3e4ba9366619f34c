#!/usr/bin/env python3
"""Prints docs/commands.md from the --help of the program that is named, so that the two cannot differ."""

import re
import subprocess
import sys
from collections.abc import Iterator

INTRODUCTION = """\
# Commands

Every command takes `--help`, and `--json` to print one JSON document and nothing else on standard output.
`warpsweep --version` prints the version. A flag with `...` may be repeated.
[Results](results.md) has the exit statuses.
"""
COMMON_FLAGS = ("-h,--help", "--json")


def help_of(program: str, *command: str) -> str:
    return subprocess.check_output([program, *command, "--help"], text=True)


def section(help_text: str, title: str) -> str:
    return help_text.partition(f"\n{title}:\n")[2].partition("\n\n")[0]


def entries(text: str) -> list[tuple[str, str]]:
    """A long name has its meaning on the next line."""
    return re.findall(r"^  (\S+(?: \S+)*)\s{2,}(.*)", text, re.MULTILINE)


def table_line(name: str, meaning: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|").replace("*", "\\*") for cell in (f"`{name}`", meaning)) + " |"


def page_lines(program: str) -> Iterator[str]:
    yield INTRODUCTION
    of_run = entries(section(help_of(program, "run"), "Options"))
    for command, purpose in entries(section(help_of(program), "Subcommands")):
        text = help_of(program, command)
        taken = entries(section(text, "Positionals")) + entries(section(text, "Options"))
        taken = [entry for entry in taken if entry[0] not in COMMON_FLAGS]
        borrowed = [entry for entry in taken if entry in of_run and command != "run"]
        examples = [line.strip() for line in section(text, "Examples").splitlines()]
        yield from (f"## {command}\n", f"{purpose}.\n", "```text", *examples, "```\n")
        if own := [table_line(*entry) for entry in taken if entry not in borrowed]:
            yield from ("| it takes | meaning |", "|---|---|", *own, "")
        if borrowed:
            yield "As for [`run`](#run): " + ", ".join(f"`{name.split()[0]}`" for name, _ in borrowed) + ".\n"


if __name__ == "__main__":
    print("\n".join(page_lines(sys.argv[1])).rstrip())
