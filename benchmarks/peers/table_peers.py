"""Time prince or scikit-learn once.

Arguments: a method; a file of rows; axes or clusters; rows to analyse exactly, or starts.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
import prince
from sklearn.cluster import KMeans

method, path, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
if method == "kmeans":
    points, starts = np.load(path), int(sys.argv[4])
    KMeans(2).fit(points[:100])
    start = time.perf_counter()
    answer = KMeans(count, n_init=starts, random_state=1).fit(points).inertia_
else:
    with np.load(path) as columns:
        frame = pd.DataFrame(dict(columns))
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("integer"), "category"))
    analysis = getattr(prince, method.upper())
    exact = analysis(n_components=count, engine="scipy").fit(frame.head(int(sys.argv[4])))
    start = time.perf_counter()
    fitted = analysis(n_components=count, random_state=1)
    fitted.fit_transform(frame)
    answer = {"exact": exact.eigenvalues_.tolist(), "first": float(fitted.eigenvalues_[0])}
print(json.dumps({"seconds": time.perf_counter() - start, "answer": answer}))
