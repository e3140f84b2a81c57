"""Time a default tagger on Reuters, with whichever cflda is on the path. Prints JSON."""

import json
import sys
import time
from pathlib import Path
from statistics import median

import cflda

folder, model = map(Path, sys.argv[1:])
train, test = (folder / f"{part}.jsonl.gz" for part in ("train", "test"))
stories = json.load(sys.stdin)
cflda.Tagger(random_state=0).fit(cflda.load_corpus(test)).tag(stories)  # loads the kernels

start = time.perf_counter()
tagger = cflda.Tagger(random_state=0, n_jobs=1).fit(cflda.load_corpus(train))
micro_f1 = tagger.evaluate(cflda.load_corpus(test)).micro_f1
seconds = time.perf_counter() - start

tagger.save(model)
tagger, times = cflda.Tagger.load(model), []
for story in stories:
    start = time.perf_counter()
    tagger.tag([story])
    times.append(time.perf_counter() - start)
print(json.dumps({"seconds": seconds, "story_ms": 1000 * median(times), "micro_f1": micro_f1}))
