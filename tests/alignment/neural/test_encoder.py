"""The graph against its slow, obvious twin, and how encoders are found. A tiny random model serves."""

import json
import math
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

from alignment.engine.neural import cache
from alignment.engine.neural.catalogue import GRAPH
from alignment.engine.neural.cutting import sentences_in, windows
from alignment.engine.neural.encoder import Encoder, unit
from alignment.engine.neural.model import NeuralModel
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.progress import Listener, listening

WIDTH, HEADS, POSITIONS = 32, 4, 22
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "##s", *(f"w{number}" for number in range(60))]


def write_model(folder, seed=0, **config):
    random, tensors = np.random.default_rng(seed), {}

    def add(name, *shape):
        weight = random.normal(size=shape) / math.sqrt(shape[-1]) / 2
        tensors[f"{name}.weight"] = weight + 1 if len(shape) == 1 else weight
        tensors[f"{name}.bias"] = random.normal(size=shape[0]) / 10

    for name, rows in (("word", len(VOCABULARY)), ("position", POSITIONS), ("token_type", 2)):
        add(f"embeddings.{name}_embeddings", rows, WIDTH)
    add("embeddings.LayerNorm", WIDTH)
    for layer in (f"encoder.layer.{number}" for number in range(6)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            add(f"{layer}.attention.{name}", WIDTH, WIDTH)
        add(f"{layer}.intermediate.dense", 2 * WIDTH, WIDTH)
        add(f"{layer}.output.dense", WIDTH, 2 * WIDTH)
        add(f"{layer}.attention.output.LayerNorm", WIDTH)
        add(f"{layer}.output.LayerNorm", WIDTH)
    folder.mkdir(exist_ok=True)
    save_file(
        {name: array.astype(np.float32) for name, array in tensors.items()}, folder / "model.safetensors"
    )
    shape = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(
        json.dumps({"model_type": "bert", "hidden_act": "gelu", **shape, **config})
    )
    pieces = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": pieces
        | {"max_input_chars_per_word": 100, "vocab": {piece: n for n, piece in enumerate(VOCABULARY)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def bert(folder, pieces):
    """The sixth layer's vectors of one sentence's subwords."""
    tensors = load_file(folder / "model.safetensors")

    def dense(vectors, name):
        return vectors @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def norm(vectors, name):
        standard = (vectors - vectors.mean(1, keepdims=True)) / vectors.std(1, keepdims=True)
        return standard * tensors[f"{name}.LayerNorm.weight"] + tensors[f"{name}.LayerNorm.bias"]

    ids = [VOCABULARY.index(piece) for piece in ("[CLS]", *pieces, "[SEP]")]
    word, place, segment = (
        tensors[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
    )
    state = norm(word[ids] + place[: len(ids)] + segment[0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(6)):
        parts = (
            np.hsplit(dense(state, f"{layer}.attention.self.{n}"), HEADS) for n in ("query", "key", "value")
        )
        heads = []
        for query, key, value in zip(*parts, strict=True):
            attention = np.exp(query @ key.T / math.sqrt(WIDTH / HEADS))
            heads.append(attention / attention.sum(1, keepdims=True) @ value)
        state = norm(
            state + dense(np.hstack(heads), f"{layer}.attention.output.dense"), f"{layer}.attention.output"
        )
        inner = dense(state, f"{layer}.intermediate.dense")
        inner *= (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        state = norm(state + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return state[1:-1]


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The model's folder. Nothing is converted yet."""
    monkeypatch.setenv("WORKBENCH_ENCODER_CACHE", str(tmp_path / "cache"))
    return write_model(tmp_path / "tiny")


def test_the_graph_is_bert(tiny):
    (found,) = Encoder.open(str(tiny)).encode([["w1", "w2s", "w3"]])
    exact = bert(tiny, ["w1", "w2", "##s", "w3"])
    assert found.offsets.tolist() == [0, 1, 3, 4]
    assert found.subwords == pytest.approx(unit(exact), abs=0.02)
    assert found.vectors[-1, 1] == pytest.approx(unit(exact[1] + exact[2]), abs=0.02)


def test_two_products_fit_sixteen_bits_as_plain_avx2_needs(tiny):
    constants = onnx.load(cache.obtain(str(tiny)).folder / GRAPH).graph.initializer
    matrices = [onnx.numpy_helper.to_array(each) for each in constants if each.data_type == each.INT8]
    assert len(matrices) == 36
    assert 2 * 255 * max(int(np.abs(matrix).max()) for matrix in matrices) < 2**15


@given(st.integers(0, 4000), st.integers(4, 510))
def test_windows_keep_each_subword_once_and_away_from_their_edges(length, room):
    found = windows(length, room)
    assert [place for each in found for place in range(each.keep_start, each.keep_stop)] == list(
        range(length)
    )
    for start, stop, keep_start, keep_stop in found:
        assert start >= 0 and stop <= length and stop - start <= room
        assert start == 0 or keep_start - start >= min(64, room // 4)
        assert stop == length or stop - keep_stop >= min(64, room // 4)


def test_a_paragraph_is_cut_after_its_sentences_and_a_short_line_is_not():
    one, two, three = (
        ("w",) * 20 + ("?", "!", "”"),
        ("1", ".") + ("w",) * 20 + ("。",),
        ("w",) * 9 + (".", "Yes", "."),
    )
    assert sentences_in(one + two + three) == [one, two, three]
    assert sentences_in(one + three) == [one + three]


def test_a_sentence_longer_than_the_model_takes_is_encoded_whole(tiny):
    words = [f"w{number}" for number in range(50)]
    (found,) = Encoder.open(str(tiny)).encode([words])
    assert found.vectors.shape == (3, 50, WIDTH)
    assert found.subwords[-5:] == pytest.approx(unit(bert(tiny, words[-20:]))[-5:], abs=0.02)


def test_a_copy_is_the_same_encoder_and_a_changed_folder_is_another(tiny, tmp_path):
    first = cache.obtain(str(tiny))
    assert first.digest == sha256((tiny / "model.safetensors").read_bytes()).hexdigest()
    assert cache.obtain(str(write_model(tmp_path / "copy"))).folder == first.folder
    NeuralModel.pretrained(str(tiny)).save(tmp_path / "saved")
    assert cache.obtain(str(write_model(tiny, seed=1))).digest != first.digest
    first.folder.rename(tmp_path / "gone")
    with pytest.raises(InputError, match=f"no longer revision {first.revision}"):
        NeuralModel.load(tmp_path / "saved").align(Bitext.from_lines(["w1"], ["w1"]))


def test_a_folder_may_have_a_published_encoders_name(tiny, monkeypatch):
    monkeypatch.chdir(tiny.parent)
    assert tiny.rename("LaBSE").resolve() == Path(cache.obtain("LaBSE").name)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "it has no tokenizer.json"),
        (lambda folder: (folder / "model.safetensors").write_text("half a download"), "cannot be read"),
        (lambda folder: (folder / "config.json").write_text("<html>"), "cannot be read"),
        (lambda folder: write_model(folder, model_type="gpt2"), "this gpt2 model is not"),
    ],
)
def test_a_folder_that_will_not_do_is_refused(tiny, spoil, message):
    spoil(tiny)
    with pytest.raises(InputError, match=message):
        cache.obtain(str(tiny))
    assert not [path for path in cache.cache_folder().glob("*") if path.is_dir()]


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    """A server of our own that answers as the hub does, for the model some/tiny."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if not self.path.startswith("/some/tiny/resolve/"):
                self.send_response(404)
                self.send_header("X-Error-Code", "RepoNotFound")
                self.end_headers()
                return b""
            content = (tiny / self.path.rpartition("/")[2]).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", "c" * 40)
            self.send_header("ETag", sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Heard(Listener):
    def __init__(self):
        self.lines = []

    def update(self, fraction, label):
        self.lines.append(f"{fraction:.0%} {label}")

    def note(self, message):
        self.lines.append(message)


def test_first_use_states_the_size_and_shows_progress_and_later_use_needs_no_network(hub, monkeypatch):
    with listening(heard := Heard()):
        identity = cache.obtain("some/tiny")
    assert identity[:2] == ("some/tiny", "c" * 40)
    stated = next(n for n, line in enumerate(heard.lines) if line.startswith("Downloading some/tiny (1 MB)"))
    assert "80% Downloading the encoder: 1 MB of 1 MB" in heard.lines[stated:]
    with pytest.raises(InputError, match="neither a folder nor a public model"):
        cache.obtain("some/other")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert cache.obtain("some/tiny") == identity
    with pytest.raises(InputError, match=r"LaBSE could not be downloaded.*put them in a folder"):
        cache.obtain("labse")
