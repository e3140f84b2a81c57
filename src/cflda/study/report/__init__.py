"""From a study's stored scores to its verdicts, tables, figures and write-up."""
