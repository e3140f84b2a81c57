"""An option that is given twice adds up, or is refused. The last never wins in silence."""

from copy import copy
from typing import Any

from typer.core import TyperCommand, TyperOption


class Verb(TyperCommand):
    """A command whose options take one value unless they are lists. A repeat counts once."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self._every_value(ctx, args)
        rest = super().parse_args(ctx, args)
        for option in self.params:
            if not isinstance(option, TyperOption) or not option.name or option.name not in given:
                continue
            if option.multiple:
                ctx.params[option.name] = list(dict.fromkeys(ctx.params[option.name]))
            elif len(values := list(dict.fromkeys(given[option.name]))) > 1:
                if option.is_flag:
                    ctx.fail(f"Give {option.opts[-1]} or {option.secondary_opts[-1]}, not both.")
                both = f"{values[0]!r} and {values[1]!r}"
                ctx.fail(f"{option.opts[-1]} takes one value, but was given {both}.")
        return rest

    def _every_value(self, ctx: Any, args: list[str]) -> dict[str, Any]:
        """Parse the line as if each option were a list."""
        lenient = copy(self)
        lenient.params = [copy(parameter) for parameter in self.params]
        for parameter in lenient.params:
            parameter.multiple = True
        return lenient.make_parser(ctx).parse_args(list(args))[0]
