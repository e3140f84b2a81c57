"""What lets a result show in a notebook, and become a data frame."""

from collections.abc import Iterator
from typing import Any

from cflda.errors import input_error


class Shown:
    """Its HTML is the macro with its class's name in `templates/cell.html`."""

    def to_frame(self) -> Any:
        """The result as a pandas data frame."""
        try:
            import pandas as pd
        except ImportError:
            raise input_error(ImportError, "A data frame needs: pip install pandas") from None
        return pd.DataFrame(self._rows())

    def _rows(self) -> Iterator[dict[str, Any]]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        from cflda.tagging.display.pages import cell

        return cell(self)
