"""CPU time to learn one appliance-month. Usage: python -m benchmarks.learning DATASETS"""

import sys
import time
import timeit
from functools import partial
from pathlib import Path

from energy.detection.learning import learn
from energy.evaluation.recordings import eco

if __name__ == "__main__":
    for recording in eco(Path(sys.argv[1]), "2012-06"):
        work = partial(learn, recording.days(), recording.kind)
        print(f"{recording.name:14} {1000 * min(timeit.repeat(work, timer=time.process_time, number=1)):5.1f} ms")
