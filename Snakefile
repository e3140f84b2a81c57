# Snakemake looks here first, and its workflow catalog looks in workflow/.
include: "workflow/Snakefile"


# An included file has no say in this.
workflow.default_target = "all"
