"""What a lesson imports: `start`, `check`, `hint`, `solved`, and the `datasets` and `figures` modules."""

from regression_utils.notebook import check, hint, solved, start

__all__ = ["check", "hint", "solved", "start"]
