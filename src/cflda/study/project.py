"""Where the Snakefile, the rules and the paper's config are: in a clone, or packed in the wheel."""

from pathlib import Path

_PACKED = Path(__file__).with_name("packed")
IS_CLONE = not _PACKED.is_dir()
ROOT = Path(__file__).parents[3] if IS_CLONE else _PACKED
