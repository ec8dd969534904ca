import os
import subprocess
import sys

CODE = """
import hashlib, os, sys
if sys.argv[1] == "1" and hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
import gems_des
from gems_des.replay.tables import TABLES
scenario = gems_des.load("ground-and-space")
replay = gems_des.run(scenario)
found = [replay.metrics, gems_des.heatmap(scenario, "hq").tolist()]
found += [replay.table(name).rows() for name in TABLES]
print(hashlib.sha256(repr(found).encode()).hexdigest())
"""


def test_results_are_the_same_in_any_process_with_any_number_of_threads():
    def digest(count):
        names = "POLARS_MAX_THREADS", "NUMBA_NUM_THREADS", "PYTHON_CPU_COUNT", "PYTHONHASHSEED"
        environment = os.environ | dict.fromkeys(names, count)
        return subprocess.check_output([sys.executable, "-c", CODE, count], env=environment)

    assert digest("1") == digest("4")
