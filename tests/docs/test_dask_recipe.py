"""examples/tag_with_dask.py on a local cluster of two processes."""

import runpy
from pathlib import Path

import pytest
from support.command import ROOT, cflda, read_sample, sample_tagger

distributed, pd = map(pytest.importorskip, ("distributed", "pandas"))


def test_the_recipe_gives_the_tags_of_predict(monkeypatch):
    sample_tagger("fused").save(model := Path("model.cflda").resolve())
    texts = [*read_sample()[0], None, ""]
    table = pd.DataFrame({"id": [f"T{n}" for n in range(len(texts))], "text": texts})
    table.to_parquet("whole.parquet")
    (source := Path("texts").resolve()).mkdir()
    for number, rows in enumerate([slice(50), slice(0), slice(50, 51), slice(51, None)]):
        table[rows].to_parquet(source / f"{number}.parquet")

    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster:
        arguments = [model, source, Path("tags").resolve(), cluster.scheduler_address]
        monkeypatch.setattr("sys.argv", ["recipe", *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / "tag_with_dask.py"), run_name="__main__")
        with cluster.get_client() as client:
            loaded = client.run(lambda dask_worker: dask_worker.plugins["cflda"].tagger.name)
    assert list(loaded.values()) == ["fused", "fused"]

    tags = pd.read_parquet("tags").to_dict("records")
    expected = cflda("predict", model, "whole.parquet").records
    for row, record in zip(tags, expected, strict=True):
        assert (row["id"], list(row["labels"])) == (record["id"], record["labels"])
        assert list(row["scores"]) == pytest.approx(list(record["scores"].values()), rel=1e-5)


def test_a_second_run_replaces_the_first_and_nothing_else(model):
    main = runpy.run_path(str(ROOT / "examples" / "tag_with_dask.py"))["main"]
    for folder in ("texts", "tags", "theirs"):
        Path(folder).mkdir()
    table = pd.DataFrame({"id": ["new"], "text": ["my parcel is late"]})
    table.to_parquet("texts/0.parquet")
    table.to_parquet("theirs/part.0.parquet")
    for number in range(3):
        earlier = pd.DataFrame({"id": ["old"], "labels": [["app"]], "scores": [[0.5]]})
        earlier.to_parquet(f"tags/part.{number}.parquet")
    Path("tags/_notes.txt").write_text("mine")

    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, processes=False, **where) as cluster:
        main(model, "texts", "tags", cluster.scheduler_address)
        assert list(pd.read_parquet("tags")["id"]) == ["new"]
        for target in ("theirs", "texts"):
            with pytest.raises(SystemExit, match="TARGET"):
                main(model, "texts", target, cluster.scheduler_address)
            assert pd.read_parquet(target).equals(table)
    assert {path.name for path in Path("tags").iterdir()} == {"part.0.parquet", "_notes.txt"}
