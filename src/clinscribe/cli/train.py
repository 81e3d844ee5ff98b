"""clinscribe train"""

from argparse import Namespace
from importlib import import_module

from clinscribe.cli.output import say
from clinscribe.errors import ClinscribeError, InputError
from clinscribe.flowsheet.material import Material as FlowsheetMaterial
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.orders.lessons import Material as OrderMaterial
from clinscribe.record.material import Material as RecordMaterial


def run(options: Namespace) -> int:
    if options.output.exists() and any(options.output.iterdir()):
        raise InputError(f"{options.output} is not empty. Give -o a new folder.")
    material = _material(options)
    try:
        train = import_module(f"clinscribe.{options.task}.train").train
    except ModuleNotFoundError as error:
        raise ClinscribeError(f"Training needs {error.name}. In the checkout, run: pip install '.[train]'") from None
    chosen = {name: value for name in ("base", "steps") if (value := getattr(options, name))}
    train(material, options.output, seed=options.seed, report=say, **chosen)
    say(f"Saved. Use it with: clinscribe {options.task} --model {options.output}")
    return 0


def _material(options: Namespace) -> FlowsheetMaterial | OrderMaterial | RecordMaterial:
    if options.task == "flowsheet":
        return FlowsheetMaterial.gather(
            options.corpus, Flowsheet.read(options.flowsheet) if options.flowsheet else None
        )
    if options.flowsheet:
        raise InputError(f"--flowsheet has no use in `train {options.task}`. Leave it out.")
    return (OrderMaterial if options.task == "orders" else RecordMaterial).gather(options.corpus)
