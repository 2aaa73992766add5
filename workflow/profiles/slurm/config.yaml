# typologia run study.yaml --profile slurm
# To adapt it, copy this folder, add your partition and account, and give the copy's path instead.
executor: slurm
jobs: 50
# cores: 16          # the threads of each large job; by default those of this machine, up to 8
latency-wait: 60     # seconds for a shared file system to show a new file
retries: 1           # with twice the memory and the time
# default-resources:
#   slurm_partition: normal
#   slurm_account: my_project
