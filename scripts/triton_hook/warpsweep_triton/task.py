"""What one run of the program does about Triton's launches. This one does nothing."""

from typing import Any

from .call import Call
from .library import Launched
from .records import Config


class Task:
    def concerns(self, source: str) -> bool:
        """Whether it wants to hear of the kernel with that source."""
        return False

    def before(self, call: Call) -> Config | None:
        """Gives the config to launch in place of the program's own, if any."""
        return None

    def after(self, call: Call, result: Any, launched: Launched) -> None:
        """The program's own launch."""

    def after_change(self, launched: Launched | None) -> None:
        """The launch that `before` asked for."""
