"""What `warpsweep plot` starts, with a folder that holds request.json. The program carries a copy of these files."""

import sys
from pathlib import Path

LACKS_LIBRARIES = 4  # The program then tries another Python.

try:
    import matplotlib
    import pandas  # noqa: F401
except ImportError as error:
    print(error)
    sys.exit(LACKS_LIBRARIES)
if "text.parse_math" not in matplotlib.rcParams or sys.hexversion < 0x030A0000:
    print(f"it is Python {sys.version.split()[0]} with matplotlib {matplotlib.__version__}")
    sys.exit(LACKS_LIBRARIES)

from warpsweep.plots.main import main  # noqa: E402

sys.exit(main(Path(sys.argv[1])))
