# Snakemake finds this profile by itself, through the link named "profiles" beside the Snakefile.
cores: all
# The default solver takes longer to schedule these jobs than many of them take to run.
scheduler: greedy
# After a kill the same command carries on. The workflow holds a lock that dies with its process.
rerun-incomplete: true
nolock: true
# A corpus that was prepared again and came out the same retrains nothing.
max-checksum-file-size: 20MB
quiet: [host]
