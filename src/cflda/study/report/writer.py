"""Filling the templates. The report and the article share their findings, and the wording."""

import re
from collections.abc import Callable, Iterable
from importlib.resources import files
from types import ModuleType
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from cflda.escaping import markdown_text
from cflda.study.report import claims, comparisons, markup, wording
from cflda.study.report.document import Figure, Table
from cflda.study.report.evidence import definitions
from cflda.study.report.findings import (
    across,
    label_fault,
    label_topics,
    leads,
    other_runs,
    our_models,
    own,
    power,
    protocols,
    provenance,
    ranges,
    rankings,
    results,
    sampling,
    setup,
    smoothing,
    specifications,
    verdicts,
    weight,
)
from cflda.study.report.scores import Run
from cflda.study.report.significance import LEVEL, Verdict
from cflda.study.report.study import Study

SUBJECTS: tuple[ModuleType, ...] = (
    *(verdicts, power, specifications, sampling, results, ranges, rankings),
    *(smoothing, protocols, leads, label_topics),
    *(weight, label_fault, our_models, other_runs, setup, own, across, provenance),
)
_FILTERS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(wording, name)
        for name in ("counted", "listing", "percent", "score", "signed", "span")
    },
    "plain": "{:g}".format,
    "protocol": wording.protocol_title,
    "text": markdown_text,
    "method": lambda name: wording.run_title(Run(name)),
    "metric": wording.METRICS.__getitem__,
    "typst": markup.typst_prose,
}
_CONSTANTS = {
    **{name: value for name, value in vars(definitions).items() if name.isupper()},
    "BOTH": comparisons.BOTH,
    "CHOICES": wording.CHOICES,
    "CLOSE": results.CLOSE,
    "COMPETITIVE_MARGIN": claims.COMPETITIVE_MARGIN,
    "DECOYS": protocols.DECOYS,
    "DECOY_REACH": protocols.DECOY_REACH,
    "LEANS_AGAINST": comparisons.LEANS_AGAINST,
    "LITTLE_EVIDENCE": comparisons.LITTLE_EVIDENCE,
    "LEVEL": LEVEL,
    "MANY_LABELS": claims.MANY_LABELS,
    "Verdict": Verdict,
}


class Writer:
    """A study's findings in words. It notes the tables and figures that the report shows."""

    def __init__(self, study: Study) -> None:
        self.tables: list[tuple[Table, str]] = []
        self.figures: list[Figure] = []
        self._jinja = Environment(
            loader=PackageLoader(__package__),
            undefined=StrictUndefined,
            lstrip_blocks=True,
            trim_blocks=True,
        )
        self._jinja.filters |= _FILTERS | {"names": _names}
        self._jinja.globals |= _CONSTANTS | {"study": study, "say": self.say}
        self._layout, subjects = "report.md", SUBJECTS
        if study.provenance.get("own"):
            self._layout, subjects = "own.md", (own, across, provenance)
        elif not study.scores.runs:
            self._layout, subjects = "reconstruction.md", (smoothing, protocols, leads, provenance)
        for subject in subjects:
            self._jinja.globals[subject.__name__.rpartition(".")[2]] = subject.findings(study)
        n_splits = study.scores.n_splits
        spread = (
            f"Mean ± standard deviation over {n_splits} splits" if n_splits > 1 else "One split"
        )
        self._jinja.globals |= {"spread": spread, "best": f"{spread}; a row's best is in bold."}
        self._texts = {kind: _read_texts(kind) for kind in ("sentences", "captions")}

    def say(self, name: str, /, **facts: Any) -> str:
        """One of the shared sentences, as Markdown."""
        return self._text("sentences", name, **facts)

    def markdown(self) -> str:
        def table(table: Table) -> str:
            key = table.caption or table.name
            caption = self._text("captions", key, about=table.about) if table.name else ""
            self.tables += [(table, caption)] if table.name else []
            return markup.markdown_table(table, caption)

        def figure(figure: Figure) -> str:
            self.figures.append(figure)
            caption = self._text("captions", f"{figure.caption or figure.name}.svg")
            return markup.markdown_figure(figure, caption)

        return self._filled(self._layout, table=table, figure=figure, folded=markup.markdown_folded)

    def typst(self) -> str:
        """The article's source. Its figures are among the report's."""
        return self._filled(
            "article.typ",
            table=lambda table: markup.typst_table(table, self._text("captions", table.name)),
            figure=lambda f: markup.typst_figure(f, self._text("captions", f"{f.name}.svg")),
            tell=lambda name: markup.typst_prose(self.say(name)),
        )

    def _filled(self, name: str, **helpers: Any) -> str:
        text = self._jinja.get_template(f"{name}.jinja").render(**helpers)
        return re.sub(r"\n{3,}", "\n\n", re.sub(r" +\n", "\n", text)).strip() + "\n"

    def _text(self, kind: str, name: str, /, **facts: Any) -> str:
        text = self._jinja.from_string(self._texts[kind][name]).render(**facts)
        return re.sub(r" (?=[.,;:)](?:\W|$))", "", " ".join(text.split()))


def _read_texts(kind: str) -> dict[str, str]:
    return yaml.safe_load(files(__package__).joinpath("templates", f"{kind}.yaml").read_bytes())


def _names(names: Iterable[str]) -> str:
    return wording.listing(map(markdown_text, names))
