"""clinscribe prompts"""

import shutil
from argparse import Namespace

from clinscribe.cli.output import say
from clinscribe.runtime.chat.prompts import BUNDLED


def run(options: Namespace) -> int:
    options.folder.mkdir(parents=True, exist_ok=True)
    missing = [path for path in BUNDLED.glob("*.txt") if not (options.folder / path.name).exists()]
    for path in missing:
        shutil.copyfile(path, options.folder / path.name)
    say(f"Copied {len(missing)} prompts, and replaced none. Edit them, and pass --prompts {options.folder}.")
    return 0
