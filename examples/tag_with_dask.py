"""Tag a folder of Parquet files on a Dask cluster. They need the columns `id` and `text`.

python tag_with_dask.py MODEL SOURCE TARGET [SCHEDULER]
"""

import sys

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from dask.distributed import Client, WorkerPlugin, get_worker

import cflda

LISTS = {"labels": pa.list_(pa.string()), "scores": pa.list_(pa.float64())}


class Model(WorkerPlugin):
    """Dask sets this up once in each worker, also in those that join or restart later."""

    name = "cflda"

    def __init__(self, path):
        self.path = path

    def setup(self, worker):
        self.tagger = cflda.Tagger.load(self.path, n_jobs=1)


def tag(part):
    tags = get_worker().plugins["cflda"].tagger.tag(part["text"])
    return part[["id"]].assign(
        labels=pd.Series([list(own) for own in tags], part.index, object),
        scores=pd.Series([list(own.values()) for own in tags], part.index, object),
    )


def main(model, source, target, scheduler=None):
    local = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with Client(scheduler) if scheduler else Client(**local) as client:
        client.register_plugin(Model(model))
        texts = dd.read_parquet(source, columns=["id", "text"])
        tags = texts.map_partitions(
            tag, meta={"id": texts["id"].dtype} | dict.fromkeys(LISTS, object)
        )
        schema = pa.schema([pq.ParquetDataset(source).schema.field("id"), *LISTS.items()])
        tags.to_parquet(target, schema=schema, write_index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
