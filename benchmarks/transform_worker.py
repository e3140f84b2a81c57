"""Times `transform` whenever it is asked to, with whichever cflda is on the path.

Arguments: a model's name; files with a training matrix, its labels and a test matrix; and a file
for θ. For each line of input it prints the processor's seconds.
"""

import sys
import time

import numpy as np
from scipy.sparse import load_npz

import cflda

if __name__ == "__main__":
    name, *files, output = sys.argv[1:]
    X, Y, X_test = map(load_npz, files)
    model = cflda.make_model(name, threshold=0.5, random_state=0).fit(X, Y)
    np.save(output, model.transform(X_test))
    print("ready", flush=True)
    for _ in sys.stdin:
        start = time.process_time()
        model.transform(X_test)
        print(time.process_time() - start, flush=True)
