"""Stand in for a person in the manual: give a table's rows their labels from tickets.csv."""

import csv
import sys
from pathlib import Path

with Path(__file__).with_name("tickets.csv").open(encoding="utf-8", newline="") as file:
    answers = {row["id"]: row["labels"].replace(";", "|") for row in csv.DictReader(file)}

table = Path(sys.argv[1])
with table.open(encoding="utf-8", newline="") as file:
    header, *rows = csv.reader(file)
for row in rows:
    row[2] = answers[row[0]]  # The tables of `pick` and `review` start with id, text and labels.
with table.open("w", encoding="utf-8", newline="") as file:
    csv.writer(file).writerows([header, *rows])
