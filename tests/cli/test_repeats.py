"""An option that is given twice adds up, or is refused."""

import pytest
import typer
from support.command import TICKETS, refusal

from cflda.cli.app import app

TOP = typer.main.get_command(app).commands
VERBS = {name: verb for name, verb in (TOP | TOP["study"].commands).items() if name != "study"}
CHOICES = {"on_error": ("stop", "report"), "train_share": ("0.5", "0.6")}


def parsed(verb, option, words):
    """The option's value, on a line that also has all that the verb needs."""
    for other in verb.params:
        if other.required and other is not option:
            words = [*other.opts[:1], "x", *words] if is_option(other) else ["x", *words]
    return verb.make_context("verb", list(words)).params[option.name]


def is_option(parameter):
    return parameter.param_type_name == "option"


@pytest.mark.parametrize("name", VERBS)
def test_every_option_of_every_verb(name):
    verb = VERBS[name]
    for option in filter(is_option, verb.params):
        if option.is_flag:
            ways = [[names[0]] for names in (option.opts, option.secondary_opts) if names]
        else:
            first, second = CHOICES.get(option.name, ("1", "2"))
            ways = [[option.opts[0], first], [option.opts[-1], second]]
        assert parsed(verb, option, ways[0] * 2) == parsed(verb, option, ways[0])
        if option.multiple:
            assert list(parsed(verb, option, ways[0] + ways[1])) == ["1", "2"]
        elif len(ways) == 2:
            with pytest.raises(typer.TyperException, match=f"{option.opts[-1]} (takes one|or --)"):
                parsed(verb, option, ways[0] + ways[1])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-m l-lda --set n_sweeps=1 --set n-sweeps=2", "n_sweeps is set twice, to 1 and to 2"),
        ("--optimize micro --set optimize=macro", "optimize is set twice"),
        ("--one-label --many-labels", "--one-label or --many-labels, not both"),
        ("-o other", "--output takes one value, but was given 'm' and 'other'"),
    ],
)
def test_a_contradiction_is_named(options, words):
    assert words in refusal("train", TICKETS, "-o", "m", *options.split())
