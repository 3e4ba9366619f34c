"""Every Python of a tuned program runs this at its start, however old. It does little until Triton is imported."""

import os
import sys

if sys.version_info >= (3, 10):  # noqa: UP036
    import warpsweep_triton.importing

    warpsweep_triton.importing.watch_imports()

# The program sees its own path, and its own file of this name still runs.
_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]
_ours = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if "sitecustomize" not in str(error):
        raise
finally:
    sys.modules.setdefault("sitecustomize", _ours)
