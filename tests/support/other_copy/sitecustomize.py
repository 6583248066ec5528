"""After `pip install -e`, a finder hides every other copy of the package. This removes it."""

import sys

sys.meta_path[:] = [f for f in sys.meta_path if not type(f).__module__.startswith("_editable")]
