"""Where the files that come with the package are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the course inside the package. In a checkout or a handout it lies beside it.
SHIPPED = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent
DATA = SHIPPED / "data"


def edition_folder(kind: str, language: str) -> str:
    """The name of the `notebooks` or `solutions` folder of one edition."""
    return kind if language == "en" else f"{kind}_{language}"
