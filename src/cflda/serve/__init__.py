"""A tagger as an HTTP service. It needs the extra `cflda[serve]`."""

from cflda.serve.app import make_app

__all__ = ["make_app"]
