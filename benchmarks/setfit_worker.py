"""SetFit and sentence-transformers, in an environment of their own. It reads and writes JSON."""

import json
import sys
import tempfile
import time
from contextlib import redirect_stdout

import torch
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
from sklearn.linear_model import LogisticRegressionCV

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def tuned_head():
    return LogisticRegressionCV(Cs=[1, 10, 100, 1000], cv=3)


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def logistic_regression(model, examples, job):
    """On the encoder as it is. Tagging is timed as the encoding alone."""
    encode, head = model.model_body.encode, tuned_head()
    _, fit_s = timed(lambda: head.fit(encode(examples["text"]), examples["label"]))
    vectors, batch_s = timed(encode, job["test"])
    _, single_s = timed(lambda: [encode([text]) for text in job["singles"]])
    times = {"fit_s": fit_s, "batch_s": batch_s, "single_s": single_s}
    return {"best": head.predict(vectors).tolist()} | times


def setfit(model, examples, job):
    """With its own last layer, and with the regression's on the same trained encoder."""
    with tempfile.TemporaryDirectory() as folder:
        settings = TrainingArguments(
            folder, **job["setfit"], save_strategy="no", report_to="none", show_progress_bar=False
        )
        _, fit_s = timed(Trainer(model, settings, train_dataset=Dataset.from_dict(examples)).train)
    encode = model.model_body.encode
    head = tuned_head().fit(encode(examples["text"]), examples["label"])
    heads = {
        "SetFit": model.predict(job["test"]),
        "SetFit, with a tuned head": head.predict(encode(job["test"])),
    }
    for name, best in heads.items():
        yield {"name": name, "draw": 0, "best": list(map(str, best)), "fit_s": fit_s}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    torch.set_num_threads(job["threads"])
    with redirect_stdout(sys.stderr):
        model = SetFitModel.from_pretrained(MODEL, device="cpu")
        model.model_body.encode(job["singles"][:10])
        results = [
            {"name": "Logistic regression", "draw": draw} | logistic_regression(model, own, job)
            for draw, own in enumerate(job["draws"])
        ]
        results += setfit(model, job["draws"][0], job)
    json.dump(results, sys.stdout)
