"""clinscribe models"""

import json
from argparse import Namespace
from importlib.util import find_spec

from clinscribe.cli.output import say
from clinscribe.reading.audio import DEFAULT_MODEL
from clinscribe.reading.audio.whisper import REVISIONS, cached_folder, model_folder
from clinscribe.runtime.borrowed import cached_weights, weights_folder
from clinscribe.runtime.cache import cache_folder
from clinscribe.runtime.model import SHIPPED


def run(options: Namespace) -> int:
    settings = {path.parent: json.loads(path.read_bytes()) for path in sorted(SHIPPED.rglob("model.json"))}
    if options.action == "pull":
        for folder, own in settings.items():
            if "borrowed" in own:
                weights_folder(folder, own["borrowed"])
        if find_spec("faster_whisper"):
            model_folder(options.speech_model or DEFAULT_MODEL)
        else:
            say("Whisper is left out, since the audio extra is not installed.")
    for folder, own in settings.items():
        is_ready = "borrowed" not in own or cached_weights(own["borrowed"]).is_file()
        _show(folder.relative_to(SHIPPED).as_posix(), own["version"], is_ready)
    for size, revision in REVISIONS.items():
        _show(f"whisper/{size}", revision[:12], cached_folder(size).is_dir())
    say(f"Pulled models are in {cache_folder()}. On a machine with no network, name a copy in CLINSCRIBE_CACHE.")
    return 0


def _show(name: str, version: str, is_ready: bool) -> None:
    print(f"{name:15}{version:14}{'ready' if is_ready else 'not pulled'}")
