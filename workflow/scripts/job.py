"""Do one job of a study: python -S job.py RESULTS RECIPE THREADS MEGABYTES

In a local run this only hands the job to a worker, so it imports as little as it can.
"""

import os
import sys

if address := os.environ.get("TYPOLOGIA_WORKERS"):
    from _socket import socket  # the module `socket` would double this script's time

    port, key = address.split()
    run = socket()
    try:
        run.connect(("127.0.0.1", int(port)))
        run.sendall(f"{key} {os.fsencode(chr(0).join(sys.argv[1:])).hex()}\n".encode())
        sys.exit(int(run.recv(1) or 1))
    except (OSError, KeyboardInterrupt):
        sys.exit(1)
else:
    import site

    site.main()
    from analysis_lib.study.execution.job import run_job

    sys.exit(run_job(*sys.argv[1:4]))
