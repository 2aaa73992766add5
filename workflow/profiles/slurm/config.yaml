# typologia run study.yaml --profile slurm
# To adapt it, copy this folder, add your partition and account, and give the copy's path instead.
executor: slurm
jobs: 50
cores: 16            # the threads of each large job
latency-wait: 60     # seconds for a shared file system to show a new file
retries: 1
# default-resources:
#   slurm_partition: normal
#   slurm_account: my_project
