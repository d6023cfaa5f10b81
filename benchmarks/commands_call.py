"""Times one Python expression in each of some folders, once loaded, and prints each cost as a line of JSON.

python -m benchmarks.commands_call EXPRESSION FOLDER...
"""

import json
import os
import resource
import sys
import time
from glob import glob

import engagecut

if __name__ == "__main__":
    expression, *folders = sys.argv[1:]
    for number, folder in enumerate([folders[0], *folders]):
        os.chdir(folder)
        wall_s, cpu_s = time.perf_counter(), time.process_time()
        eval(f"engagecut.{expression}", {"engagecut": engagecut, "glob": glob})
        wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
        if number:
            print(json.dumps([wall_s, cpu_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
