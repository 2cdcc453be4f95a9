from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from cellocate.encoder import graph, weights
from cellocate.encoder.runtime import Encoder
from cellocate.errors import WeightsError
from cellocate.io.cache import cache_folder


def test_weights_are_downloaded_once(tiny_esm, tiny_hub):
    first, second = (weights.prepared_graph(tiny_esm.checkpoint, (2,), None) for _ in range(2))
    assert first == second
    assert len(tiny_hub) == 1


def test_a_local_folder_needs_no_network(tiny_esm, tiny_hub):
    assert Encoder(tiny_esm.checkpoint, (2,), tiny_esm.folder).embed("MKV").shape == (3, 64)
    assert not tiny_hub


def test_a_folder_without_the_weights_says_how_to_fill_it(tiny_esm, tiny_hub, tmp_path):
    with pytest.raises(WeightsError, match=r"model\.safetensors is missing.*cellocate fetch"):
        Encoder(tiny_esm.checkpoint, (2,), tmp_path)


@pytest.mark.parametrize("local", [False, True])
def test_other_weights_are_refused(tiny_esm, tiny_hub, local):
    with pytest.raises(WeightsError, match="SHA-256"):
        Encoder(
            replace(tiny_esm.checkpoint, sha256="0" * 64), (2,), (local and tiny_esm.folder) or None
        )
    assert list(cache_folder().iterdir()) == []


def test_a_cache_that_cannot_be_written_is_named_before_any_download(tiny_esm, tiny_hub):
    cache_folder().write_text("a file in the way")
    with pytest.raises(WeightsError, match="set CELLOCATE_CACHE"):
        Encoder(tiny_esm.checkpoint, (2,))
    assert not tiny_hub


def test_a_failed_download_names_the_way_round(tiny_esm, tiny_hub, monkeypatch):
    def fail(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    with pytest.raises(WeightsError, match=r"no route.*--weights"):
        Encoder(tiny_esm.checkpoint, (2,))


def test_an_interrupted_preparation_leaves_nothing(tiny_esm, tiny_hub, monkeypatch):
    def interrupt(*arguments):
        arguments[-1].write_bytes(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(graph, "write_graph", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Encoder(tiny_esm.checkpoint, (2,))
    assert list(cache_folder().iterdir()) == []


def test_jobs_can_fill_one_cache_at_once(tiny_esm, tiny_hub):
    def embed(_):
        return Encoder(tiny_esm.checkpoint, (2,), tiny_esm.folder).embed("MKV").tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(embed, range(4)))) == 1
    assert len(list(cache_folder().iterdir())) == 1


def test_a_damaged_cache_names_the_folder_to_delete(tiny_esm, tiny_hub):
    arrays = weights.prepared_graph(tiny_esm.checkpoint, (2,), None).with_suffix(".bin")
    arrays.write_bytes(arrays.read_bytes()[:5000])
    with pytest.raises(WeightsError, match=f"Delete {arrays.parent}"):
        Encoder(tiny_esm.checkpoint, (2,))
