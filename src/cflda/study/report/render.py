"""Write the report from a study's stored files. No data set is read and no model is trained."""

import argparse
import sys
from pathlib import Path

import typst

from cflda.atomic import atomic_path, write_text
from cflda.errors import CfldaError
from cflda.study.report.csv_files import csv_text
from cflda.study.report.figures.style import save
from cflda.study.report.markup import latex
from cflda.study.report.page import page
from cflda.study.report.study import read_study
from cflda.study.report.summary import summary
from cflda.study.report.writer import Writer

ARTICLE, ARTICLE_SOURCE = "article.pdf", "article.typ"


def render(
    source: str | Path, published: str | Path, out: str | Path, *, figures: bool = False
) -> list[Path]:
    """Render the report folder `source` into `out`. Return the text files, relative to `out`.

    They are the same bytes on any machine. Drawings are not, so the page embeds those in `source`
    unless `figures` asks for new ones.
    """
    source, out = Path(source), Path(out)
    study = read_study(source, Path(published))
    writer = Writer(study)
    text = writer.markdown()
    if figures:
        _draw(writer, out)
    files = {
        "README.md": text,
        "index.html": page(study.provenance["title"], text, out if figures else source),
        "summary.txt": summary(study),
    }
    for table, caption in writer.tables:
        files[f"tables/{table.name}.csv"] = csv_text(table.records)
        files[f"tables/{table.name}.tex"] = latex(table, caption)
    if study.provenance.get("article"):
        files[ARTICLE_SOURCE] = writer.typst()
    else:  # an earlier study in this folder may have had one
        for name in (ARTICLE, ARTICLE_SOURCE):
            (out / name).unlink(missing_ok=True)
    for name, content in files.items():
        write_text(out / name, content)
    return sorted(map(Path, files))


def draw_figures(source: Path, published: Path, out: Path) -> None:
    """Draw the figures of the report folder `source` in `out`."""
    writer = Writer(read_study(source, published))
    writer.markdown()
    _draw(writer, out)


def typeset(folder: Path, output: Path) -> None:
    """Compile the article of a report folder. With Typst's own fonts and no date, it repeats."""
    with atomic_path(output) as temporary:
        temporary.write_bytes(typst.compile(str(folder / ARTICLE_SOURCE), ignore_system_fonts=True))


def _draw(writer: Writer, out: Path) -> None:
    (out / "figures").mkdir(parents=True, exist_ok=True)
    for figure in writer.figures:
        path = out / "figures" / f"{figure.name}.svg"
        save(figure.draw, path)
        _save_as_pdf(path)


def _save_as_pdf(drawing: Path) -> None:
    """For LaTeX. It is made from the SVG, so the two can't differ."""
    source = b"""
        #set document(date: none)
        #set page(width: auto, height: auto, margin: 0pt)
        #image(bytes(sys.inputs.svg), format: "svg")
    """
    inputs = {"svg": drawing.read_text("utf-8")}
    with atomic_path(drawing.with_suffix(".pdf")) as temporary:
        temporary.write_bytes(typst.compile(source, sys_inputs=inputs, ignore_system_fonts=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["figures", "tables", "article"])
    parser.add_argument("scores", type=Path, help="scores.csv; the report is written beside it")
    parser.add_argument("published", type=Path, help="the paper's figures, published.csv")
    args = parser.parse_args()
    folder = args.scores.parent
    try:
        if args.part == "figures":
            draw_figures(folder, args.published, folder)
        elif args.part == "tables":
            render(folder, args.published, folder)
        else:
            typeset(folder, folder / ARTICLE)
    except CfldaError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
