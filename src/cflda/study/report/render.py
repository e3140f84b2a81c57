"""Write the report from a study's stored files. No data set is read and no model is trained."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from cflda.atomic import write_text
from cflda.errors import CfldaError
from cflda.study.report.csv_files import csv_text
from cflda.study.report.document import Block, Figure, Table, unfolded
from cflda.study.report.figures.style import save
from cflda.study.report.markup import latex, markdown
from cflda.study.report.page import page
from cflda.study.report.sections import (
    beyond,
    label_fault,
    other_runs,
    provenance,
    results,
    sensitivity,
    setup,
    verdicts,
    weight,
)
from cflda.study.report.study import Study, read_study
from cflda.study.report.summary import summary

SECTIONS = (
    verdicts,
    results,
    sensitivity,
    weight,
    label_fault,
    beyond,
    other_runs,
    setup,
    provenance,
)


def render(
    source: str | Path, published: str | Path, out: str | Path, *, figures: bool = False
) -> list[Path]:
    """Render the report folder `source` into `out`. Return the text files, relative to `out`.

    They are the same bytes on any machine. Drawings are not, so the page embeds those in `source`
    unless `figures` asks for new ones.
    """
    source, out = Path(source), Path(out)
    study = read_study(source, Path(published))
    blocks = list(_blocks(study))
    if figures:
        _draw(blocks, out)
    text = markdown(blocks)
    files = {
        "README.md": text,
        "index.html": page(study.provenance["title"], text, out if figures else source),
        "summary.txt": summary(study),
    }
    for table in unfolded(blocks):
        if isinstance(table, Table) and table.name:
            files[f"tables/{table.name}.csv"] = csv_text(table.records)
            files[f"tables/{table.name}.tex"] = latex(table)
    for name, content in files.items():
        write_text(out / name, content)
    return sorted(map(Path, files))


def _blocks(study: Study) -> Iterator[Block]:
    for section in SECTIONS:
        yield from section.blocks(study)


def _draw(blocks: list[Block], out: Path) -> None:
    (out / "figures").mkdir(parents=True, exist_ok=True)
    for figure in unfolded(blocks):
        if isinstance(figure, Figure):
            save(figure.draw, out / "figures" / f"{figure.name}.svg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["figures", "tables"])
    parser.add_argument("scores", type=Path, help="scores.csv; the report is written beside it")
    parser.add_argument("published", type=Path, help="the paper's figures, published.csv")
    args = parser.parse_args()
    folder = args.scores.parent
    try:
        if args.part == "figures":
            _draw(list(_blocks(read_study(folder, args.published))), folder)
        else:
            render(folder, args.published, folder)
    except CfldaError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
