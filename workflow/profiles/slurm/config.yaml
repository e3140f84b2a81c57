# ./run --workflow-profile slurm
executor: slurm
jobs: 100
latency-wait: 60
default-resources:
  runtime: 120  # minutes
  # slurm_partition: ...
  # slurm_account: ...

# As in the default profile, which this one replaces.
scheduler: greedy
rerun-incomplete: true
nolock: true
max-checksum-file-size: 20MB
quiet: [host]
