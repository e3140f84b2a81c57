"""Where the first release's manual imports `Tokenizer` from."""

from cflda.features.tokenizer import Tokenizer

__all__ = ["Tokenizer"]
