"""Downloads the public corpora to OUTPUT/data, and checks that they are the data behind our figures.

Give OUTPUT to the other benchmarks as --shared. The exit status is 1 if a corpus could not be made, and 3 if all
were made but a file differs from ours.
"""

import argparse
import csv
import functools
import hashlib
import json
import os
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import corpora_layouts as layouts
import httpx2

FAILED, DIFFERS = 1, 3


class Corpus(NamedTuple):
    lay_out: Callable
    credit: str
    licence: str
    caveat: str = ""


CORPORA = {
    "synur": Corpus(
        layouts.synur,
        "SYNUR, Corbeil et al. 2025, labelled by nurses; huggingface.co/datasets/microsoft/SYNUR",
        "CDLA-Permissive-2.0",
    ),
    "simord": Corpus(
        layouts.simord,
        "SIMORD, Corbeil et al. 2025, labelled by medically trained annotators; github.com/jpcorb20/mediqa-oe",
        "CDLA-Permissive-2.0; its transcripts, from ACI-Bench and PriMock57, are CC BY 4.0",
    ),
    "aci": Corpus(layouts.aci, "ACI-Bench, Yim et al. 2023; github.com/wyim/aci-bench", "CC BY 4.0"),
    "primock": Corpus(
        layouts.primock,
        "PriMock57, Papadopoulos Korfiatis et al. 2022; github.com/babylonhealth/primock57",
        "CC BY 4.0",
    ),
    "mts": Corpus(layouts.mts, "MTS-Dialog, Ben Abacha et al. 2023; github.com/abachaa/MTS-Dialog", "CC BY 4.0"),
    "imcs": Corpus(
        layouts.imcs,
        "IMCS-21, Chen et al. 2022; github.com/lemuria-wchen/imcs21",
        "none stated. These are real patients: measure with it, and publish no weights trained on it",
        "Expect train.jsonl to differ: ours was a third party's selection, and only its dev visits are listed here.",
    ),
    "vietmed": Corpus(
        layouts.vietmed,
        "VietMed-NER, Le-Duc et al. 2024; huggingface.co/datasets/leduckhai/VietMed-NER",
        "none found; its parent corpus, VietMed, is MIT",
        "unseen.jsonl is the start of the test split. Never train on it.",
    ),
    "maccrobat": Corpus(
        layouts.maccrobat, "MACCROBAT2020, Caufield; doi:10.6084/m9.figshare.9764942", "CC BY 4.0, as others report it"
    ),
}
# The fingerprint of each file that our figures were measured on.
EXPECTED = {
    "synur/dev.jsonl": (101, "67f61e8419ca542e4956e19e83d55fd2"),
    "synur/schema.json": (193, "2fed0692911edefbbee87e8e224161f5"),
    "synur/train.jsonl": (122, "9efba516215724f46d18854cb8e9d830"),
    "simord/dev.jsonl": (100, "7d195df4bd6e087a5ed0857e6d4e814d"),
    "simord/train.jsonl": (63, "286463590fc54270b9d7a74401a835ee"),
    "aci/dev.jsonl": (77, "24d421eb6e8527abbdd5d9a1a1a8a135"),
    "aci/train.jsonl": (49, "94c9010b8a9cb854685cbd70c935e81e"),
    "primock/dev.jsonl": (23, "a14abd490739997655f31ad0ab344220"),
    "primock/train.jsonl": (14, "a22afd5fab910e3d4f65706801a2a492"),
    "mts/dev.jsonl": (100, "bd747b2bda15f26a3537c22e1df6ad5b"),
    "mts/train.jsonl": (1201, "109a1c4e2a843c5a048bea649466d63c"),
    "imcs/dev.jsonl": (378, "c8780a5fc4efa0819e270ed9721c7712"),
    "imcs/train.jsonl": (1630, "52bd02aef7b59262d9921ed4c7fd1196"),
    "vietmed/dev.jsonl": (1154, "fe194f9d983e047275a55ead7ea225e0"),
    "vietmed/train.jsonl": (4616, "82af20b3cfa5463407ccec7d8937d8c9"),
    "vietmed/unseen.jsonl": (800, "938ac6f5870886db33b940a19fb95212"),
    "maccrobat/dev.jsonl": (411, "2b5130a82636540bde440d66f087cb00"),
    "maccrobat/train.jsonl": (3638, "22370d0f68a47e85e060b28a900b7a07"),
}


class CorpusError(Exception):
    pass


def fingerprint(records):
    """The count, and a digest that ignores spacing, escapes and the order of keys, but not the order of records."""
    normal = json.dumps(records, sort_keys=True, separators=(",", ":"))
    return len(records), hashlib.sha256(normal.encode()).hexdigest()[:32]


def download(client, mirror, address):
    url = f"{mirror.rstrip('/')}/{address}" if mirror else f"https://{address}"
    try:
        response = client.get(url)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise CorpusError(f"Could not download {url} ({error}). Try again, or use a --mirror that has it.") from error
    if response.status_code != 200:
        raise CorpusError(f"{url} answered {response.status_code}. Try again, or use a --mirror that has it.")
    return response.content


def files_of(corpus, get):
    try:
        files = dict(corpus.lay_out(get))
    except ModuleNotFoundError as error:
        raise CorpusError(f"It needs {error.name}. Install that, and try again.") from error
    except (ValueError, LookupError, TypeError, AttributeError, csv.Error, zipfile.BadZipFile) as error:
        raise CorpusError(f"It is not laid out as expected ({type(error).__name__}: {error}).") from error
    if empty := [name for name, records in files.items() if not records]:
        raise CorpusError(f"It is not laid out as expected (nothing was found for {', '.join(empty)}).")
    return files


def write(path, records):
    if path.suffix == ".jsonl":
        text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    else:
        text = json.dumps(records, ensure_ascii=False, indent=4) + "\n"
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text, encoding="utf-8", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def make(name, output, get):
    """Returns the files that differ from ours. Nothing is written until the whole corpus has been converted."""
    files, differing = files_of(CORPORA[name], get), []
    folder = output / "data" / name
    folder.mkdir(parents=True, exist_ok=True)
    for file, records in files.items():
        write(folder / file, records)
        found, ours = fingerprint(records), EXPECTED[f"{name}/{file}"]
        if found == ours:
            print(f"  {file}: {len(records):,} records, the same as ours")
        else:
            how = "with other content or in another order" if found[0] == ours[0] else f"where we had {ours[0]:,}"
            print(f"  {file} DIFFERS from ours: {len(records):,} records, {how}")
            differing.append(f"{name}/{file}")
    return differing


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, metavar="OUTPUT")
    parser.add_argument("names", nargs="*", choices=CORPORA, metavar="NAME", help=f"{', '.join(CORPORA)}; default all")
    parser.add_argument("--mirror", metavar="URL", help="download URL/<host>/<path> in place of https://<host>/<path>")
    options = parser.parse_intermixed_args(arguments)
    failed, differing = [], []
    with httpx2.Client(follow_redirects=True, timeout=60) as client:
        get = functools.cache(functools.partial(download, client, options.mirror))
        for name in dict.fromkeys(options.names or CORPORA):
            corpus = CORPORA[name]
            print(f"{name}: {corpus.credit}\n  Licence: {corpus.licence}\n  {corpus.caveat}".rstrip(), flush=True)
            try:
                differing += make(name, options.output, get)
            except (CorpusError, OSError) as error:
                print(f"{name} failed. {error}", file=sys.stderr)
                failed.append(name)
    sys.stdout.flush()
    if differing:
        print(f"Figures from these files cannot be compared with ours: {', '.join(differing)}", file=sys.stderr)
    if failed:
        print(f"Not made: {', '.join(failed)}", file=sys.stderr)
    return FAILED if failed else DIFFERS if differing else 0


if __name__ == "__main__":
    sys.exit(main())
