"""For each line of stories, print the median time to tag one, with the cflda on the path."""

import json
import sys
import time
from statistics import median

import cflda

tagger = cflda.Tagger.load(sys.argv[1])
for line in sys.stdin:
    times = []
    for story in json.loads(line):
        start = time.perf_counter()
        tagger.tag([story])
        times.append(time.perf_counter() - start)
    print(median(times), flush=True)
