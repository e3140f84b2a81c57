"""Tag a folder of Parquet files on a Dask cluster. They need the columns `id` and `text`.

python tag_with_dask.py MODEL SOURCE TARGET [SCHEDULER]
"""

import re
import sys
from uuid import uuid4

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from dask.distributed import Client, WorkerPlugin, get_worker
from fsspec import url_to_fs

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


def earlier_parts(files, folder):
    """What an earlier run wrote there. Dask's parts of any other table stop the run."""
    names = files.ls(folder, detail=False) if files.exists(folder) else []
    parts = [name for name in names if re.search(r"/part\.\d+\.parquet$", name)]
    for part in parts:
        schema = pq.read_schema(part, filesystem=files)
        if schema.names != ["id", *LISTS]:
            sys.exit(f"{part} doesn't hold this recipe's tags. Give another TARGET.")
    return parts


def main(model, source, target, scheduler=None):
    files, folder = url_to_fs(target)
    if folder == url_to_fs(source)[1]:
        sys.exit("TARGET must be another folder than SOURCE.")
    earlier_parts(files, folder)
    local = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with Client(scheduler) if scheduler else Client(**local) as client:
        client.register_plugin(Model(model))
        texts = dd.read_parquet(source, columns=["id", "text"])
        tags = texts.map_partitions(
            tag, meta={"id": texts["id"].dtype} | dict.fromkeys(LISTS, object)
        )
        schema = pa.schema([pq.ParquetDataset(source).schema.field("id"), *LISTS.items()])
        # The old tags stay until all the new ones are there. Readers skip a name with a dot first.
        staging = f"{folder}/.new-{uuid4().hex}"
        try:
            tags.to_parquet(files.unstrip_protocol(staging), schema=schema, write_index=False)
            files.invalidate_cache()
            for part in earlier_parts(files, folder):
                files.rm(part)
            for part in files.ls(staging, detail=False):
                files.mv(part, f"{folder}/{part.rpartition('/')[2]}")
        finally:
            if files.exists(staging):
                files.rm(staging, recursive=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
