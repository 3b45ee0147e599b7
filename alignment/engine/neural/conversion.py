"""Turning a model's published files into what the aligner runs: a graph, two tables and a tokeniser."""

import json
import shutil
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from alignment.engine.neural.catalogue import CONFIG, GRAPH, POSITIONS, SUBWORDS, TOKENIZER, WEIGHTS
from alignment.engine.neural.graph import LAYERS, Shape, build_graph
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.core.progress import tracked

FIRST_POSITION = {"bert": 0, "xlm-roberta": 2}  # for each kind of model that the graph fits
MOST_POSITIONS = 512
TABLE_ROWS = 20_000  # converted at a time
SUBWORD_TABLE = "embeddings.word_embeddings.weight"
REMEDY = f"Give a BERT or XLM-RoBERTa encoder of {max(LAYERS)} layers or more, as Hugging Face saves it"


def convert(model: Path, prepared: Path, quantised: bool = True) -> None:
    """Fill the folder `prepared` from the folder `model`. Only data is read: no code of the model's runs."""
    try:
        config = json.loads((model / CONFIG).read_text(encoding="utf-8"))
        kind, activation = config["model_type"], config["hidden_act"]
        absolute = config.get("position_embedding_type", "absolute") == "absolute"
        if kind not in FIRST_POSITION or activation != "gelu" or not absolute:
            raise InputError.at(model, None, f"this {kind} model is not of a kind that can be run", REMEDY)
        weights = _Weights(model / WEIGHTS)
        if Tokenizer.from_file(model / TOKENIZER).compile().get_vocab_size() > weights.subword_count:
            raise InputError.at(model, None, f"{TOKENIZER} belongs to another model", REMEDY)
        shape = Shape(config["hidden_size"], config["num_attention_heads"], config["layer_norm_eps"])
        (prepared / GRAPH).write_bytes(build_graph(weights.tensor, shape, quantised))
        positions = weights.tensor("embeddings.position_embeddings.weight")[FIRST_POSITION[kind] :]
        first_segment = weights.tensor("embeddings.token_type_embeddings.weight")[0]
        np.save(prepared / POSITIONS, positions[:MOST_POSITIONS] + first_segment)
        weights.write_subword_table(prepared / SUBWORDS)
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError.at(model, None, f"this encoder cannot be read ({error})", REMEDY) from error
    shutil.copyfile(model / TOKENIZER, prepared / TOKENIZER)


class _Weights:
    """A safetensors file, by the names of a bare BertModel."""

    def __init__(self, file: Path) -> None:
        self._file = safe_open(file, "numpy")
        self._stored_names = {_bare_name(name): name for name in self._file.keys()}  # noqa: SIM118
        self._table = self._file.get_slice(self._stored_names[SUBWORD_TABLE])
        self.subword_count, self._width = self._table.get_shape()

    def tensor(self, name: str) -> Array:
        return self._file.get_tensor(self._stored_names[name]).astype(np.float32)

    def write_subword_table(self, path: Path) -> None:
        """As a .npy file of half floats. It is not written through a map, which a full disk would crash."""
        header = {"descr": "<f2", "fortran_order": False, "shape": (self.subword_count, self._width)}
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header)
            for start in tracked(range(0, self.subword_count, TABLE_ROWS)):
                file.write(self._table[start : min(start + TABLE_ROWS, self.subword_count)].astype("<f2"))


def _bare_name(name: str) -> str:
    """Without the prefix of a model that has a head, and with today's names for a norm's two weights."""
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
