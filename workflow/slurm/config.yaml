# snakemake --profile workflow/slurm all
# Each rule states its own threads, memory, run time and GPUs; `set-resources` overrides them.
executor: slurm
jobs: 32
# A retry gets twice the memory and the same time. Long work goes on from where it stopped.
retries: 2
latency-wait: 60
# Most jobs take seconds. The plugin asks less often while nothing finishes.
slurm-init-seconds-before-status-checks: 10
# default-resources:
#   slurm_account: your-account
#   slurm_partition: your-partition
