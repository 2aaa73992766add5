"""Time one of Sequenzo's distances. Arguments: a file of distinct careers, options as JSON."""

import json
import sys
import time
from unittest.mock import patch

import numpy as np
import pandas as pd

# Sequenzo looks for updates when it is imported.
with (
    patch("socket.socket.connect", side_effect=OSError),
    patch("socket.getaddrinfo", side_effect=OSError),
):
    from sequenzo import SequenceData, get_distance_matrix

frame, options = pd.read_csv(sys.argv[1]), json.loads(sys.argv[2])
if isinstance(options.get("sm"), list):
    options["sm"] = np.array(options["sm"], float)
states = ["employment", "FE", "HE", "joblessness", "school", "training"]
months = list(frame.loc[:, "m1":])
sequences = SequenceData(frame, months, states, id_col="id", weights=frame["weight"].to_numpy())
print("\nstarted", flush=True)
start = time.perf_counter()
try:
    matrix = get_distance_matrix(sequences, **options)
except ValueError as error:
    if "method" not in str(error):
        raise
    print("\nfinished\nlacks the method")
    sys.exit()
seconds = time.perf_counter() - start
print("\nfinished", flush=True)
print(json.dumps({"seconds": seconds, "sum": float(np.sum(np.asarray(matrix)))}))
