"""Where the files that come with the package are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the course inside the package. In a checkout or a handout it lies beside it.
SHIPPED = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent
DATA = SHIPPED / "data"
