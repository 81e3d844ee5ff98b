"""A model is a folder: a tokenizer, ONNX graphs, and `model.json` with their checksums."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from clinscribe.errors import ModelError
from clinscribe.runtime.borrowed import weights_folder
from clinscribe.runtime.cache import checksum
from clinscribe.runtime.pieces import Floats, Piecer
from clinscribe.transcript import Engine

SHIPPED = Path(__file__).parents[1] / "models"
FORMAT = 1

# Their steps are too small to share among threads, so batches run side by side instead. The writer's sums would also
# differ in their last digits with the number of threads, and that can change a word.
_SIDE_BY_SIDE = (("flowsheet", "reader.onnx"), ("record", "writer.onnx"))
_MOST_THREADS = 8
_REMEDY = "Give --model a folder made by `clinscribe train`, or reinstall clinscribe to restore the bundled model."


class Model:
    def __init__(self, task: str, folder: str | Path | None = None) -> None:
        self.folder = Path(folder) if folder else SHIPPED / task
        try:
            self.settings: dict[str, Any] = json.loads((self.folder / "model.json").read_bytes())
            kind = (self.settings["task"], self.settings["format"])
            self.engine = Engine(self.settings["name"], self.settings["version"])
            if kind != (task, FORMAT):
                raise ModelError(f"The model in {self.folder} is not a {task} model of format {FORMAT}. {_REMEDY}")
            damaged = [
                name for name, digest in self.settings["files"].items() if checksum(self.folder / name) != digest
            ]
        except OSError as error:
            raise ModelError(f"No {task} model: {error.filename} is missing or unreadable. {_REMEDY}") from None
        except ValueError, KeyError, TypeError, AttributeError:
            damaged = ["model.json"]
        if damaged:
            raise ModelError(f"The model file {self.folder / damaged[0]} is damaged. {_REMEDY}")
        self.piecer = Piecer(self.folder / "tokenizer.json", **self.settings.get("window", {}))
        borrowed = self.settings.get("borrowed")
        weights = weights_folder(self.folder, borrowed) if borrowed else None
        allowed = os.environ.get("CLINSCRIBE_THREADS", "")
        self.threads = min((allowed.isdecimal() and int(allowed)) or os.process_cpu_count() or 1, _MOST_THREADS)
        self._graphs = {
            Path(name).stem: _session(self.folder / name, weights, 1 if (task, name) in _SIDE_BY_SIDE else self.threads)
            for name in self.settings["files"]
            if name.endswith(".onnx")
        }

    def run(self, graph: str, **inputs: np.ndarray) -> Floats:
        return self._graphs[graph].run(None, inputs)[0]

    def encode(self, texts: Sequence[Sequence[str]]) -> Floats:
        """The encoder's output for every word of every text, in order.

        Quantisation takes its scale from the batch, so never pass two patients' words in one call.
        """
        result = np.zeros((0, 0), dtype=np.float32)
        for batch in self.piecer.batches(texts):
            pieces = self.run("encoder", ids=batch.ids, mask=batch.mask)
            if not result.size:
                result = np.zeros((sum(map(len, texts)), pieces.shape[-1]), dtype=np.float32)
            shares = pieces.reshape(-1, pieces.shape[-1])[batch.source] * batch.share[:, None]
            starts = np.flatnonzero(np.diff(batch.word, prepend=-1))
            np.add.at(result, batch.word[starts], np.add.reduceat(shares, starts))
        return result


def _session(graph: Path, weights: Path | None, threads: int) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Each graph has its own threads, and idle ones that spin would take the cores from the graph at work.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.intra_op_num_threads = threads
    if weights:
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(weights))
    return onnxruntime.InferenceSession(graph.read_bytes() if weights else graph, options, ["CPUExecutionProvider"])


def write_settings(folder: Path, task: str, settings: dict[str, Any]) -> None:
    """The version is a digest of the whole model, so that a result names exactly what made it."""
    weights = sorted([*folder.glob("*.onnx"), *folder.glob("*.safetensors")])
    files = {path.name: checksum(path) for path in (folder / "tokenizer.json", *weights)}
    content = {"task": task, "format": FORMAT, "files": files, **settings}
    version = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
    header = {"name": f"clinscribe-{task}", "version": version}
    (folder / "model.json").write_text(json.dumps(header | content, indent=1) + "\n", encoding="utf-8")
