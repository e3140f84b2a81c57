"""Time a default tagger on Reuters, with whichever cflda is on the path. Prints JSON."""

import json
import sys
import time
from pathlib import Path
from statistics import median

import cflda

folder, model = map(Path, sys.argv[1:])
train, test = (folder / f"{part}.jsonl.gz" for part in ("train", "test"))
given = json.load(sys.stdin)
stories = given["stories"]
warm = cflda.Tagger(random_state=0).fit(stories[:200], [["a"], ["b"], ["a", "b"], []] * 50)
warm.tag(stories)  # loads the kernels

start = time.perf_counter()
corpus = cflda.load_corpus(train)
read = time.perf_counter()
tagger = cflda.Tagger(random_state=0, n_jobs=1).fit(corpus)
fit_s = time.perf_counter() - read
micro_f1 = tagger.evaluate(cflda.load_corpus(test)).micro_f1
seconds = time.perf_counter() - start

tagger.save(model)
row = {"fit_s": fit_s, "seconds": seconds, "micro_f1": micro_f1}
if given["few"]:
    (examples, test_part), times = given["few"], []
    for _ in range(6):
        start = time.perf_counter()
        tagger = cflda.Tagger(random_state=0, n_jobs=1).fit(*examples)
        times.append(time.perf_counter() - start)
    row |= {"few_s": median(times[1:]), "few_micro_f1": tagger.evaluate(*test_part).micro_f1}
print(json.dumps(row))
