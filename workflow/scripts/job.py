"""Do one job of a study: job.py RESULTS RECIPE THREADS MEGABYTES"""

import sys

from analysis_lib.study.execution.workers import submit

sys.exit(submit(*sys.argv[1:]))
