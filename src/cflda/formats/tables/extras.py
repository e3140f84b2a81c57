"""Libraries that only some formats need."""

from importlib import import_module
from typing import Any

from cflda.formats.source import Source


def import_extra(module: str, extra: str, source: Source) -> Any:
    """Import a module, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        cause = (
            f"reading it needs {package}: pip install 'cflda[{extra}]', or pip install {package}"
        )
        raise source.error(cause) from None
