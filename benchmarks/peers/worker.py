"""Serve the requests of `benchmarks/workers.py`, with the peers' Python."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

state: dict[str, Any] = {}


def serve(request: dict[str, Any]) -> Any:
    if request["step"] == "prepare":
        state.clear()
        task = getattr(import_module(Path(request["script"]).stem), request["task"])
        state["work"], state["answer"] = task(**request["arguments"])
        return 0
    if request["step"] == "work":
        state["result"] = None
        start = time.perf_counter()
        state["result"] = state["work"]()
        return time.perf_counter() - start
    return np.asarray(state["answer"](state["result"]), float).tolist()


# Sequenzo looks for updates when it is imported.
with (
    patch("socket.socket.connect", side_effect=OSError),
    patch("socket.getaddrinfo", side_effect=OSError),
):
    for line in sys.stdin:
        try:
            reply = {"value": serve(json.loads(line))}
        except Exception as error:
            reply = {"error": repr(error)}
        print(f"\n@reply {json.dumps(reply)}", flush=True)
