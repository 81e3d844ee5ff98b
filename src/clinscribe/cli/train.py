"""clinscribe train"""

from argparse import Namespace

from clinscribe.cli.output import say
from clinscribe.errors import ClinscribeError, InputError
from clinscribe.flowsheet.material import Material
from clinscribe.flowsheet.sheet import Flowsheet


def run(options: Namespace) -> int:
    if options.output.exists() and any(options.output.iterdir()):
        raise InputError(f"{options.output} is not empty. Give -o a new folder.")
    material = Material.gather(options.corpus, Flowsheet.read(options.flowsheet) if options.flowsheet else None)
    try:
        from clinscribe.flowsheet.train import train
    except ModuleNotFoundError as error:
        raise ClinscribeError(f"Training needs {error.name}. In the checkout, run: pip install '.[train]'") from None
    chosen = {name: value for name in ("base", "steps") if (value := getattr(options, name))}
    train(material, options.output, seed=options.seed, report=say, **chosen)
    say(f"Saved. Use it with: clinscribe flowsheet --model {options.output}")
    return 0
