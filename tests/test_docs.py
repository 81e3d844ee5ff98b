"""The examples in the README and the docs, run as a reader would run them."""

import ast
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from llm_speed import nothing

from clinscribe.cli.main import main
from clinscribe.cli.options import parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
VISIT = "Doctor: Any fever?\nPatient: No.\nDoctor: Let's check a TSH."
# These take minutes or never end. Their own tests run them, and here their options are checked.
ONLY_PARSED = re.compile(r"clinscribe (train|serve|synthesize|audit|models pull)|--model |made/")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)], ids=lambda p: p.name)


@pytest.fixture
def reader(page, tmp_path, monkeypatch, scripted, request):
    """Enters a folder with the files that the page speaks of. Gives a function that points an example at them."""
    [rows, chart], [orders] = (blocks(ROOT / f"docs/{name}.md", "json") for name in ("flowsheet", "orders"))
    record = json.dumps({"id": "1", "transcript": VISIT, "record": {"review_of_systems": "Denies fever."}})
    tagged = json.dumps({"id": "1", "words": ["no", "fever"], "labels": ["O", "B-problem"]})
    gold = {"flowsheet.md": chart, "record.md": record, "entities.md": tagged}.get(page.name, orders)
    files = dict.fromkeys(("gold.jsonl", "signed.jsonl", "visits.jsonl", "archive.jsonl", "archive/1.jsonl"), gold)
    files |= dict.fromkeys(("visit.txt", "visits/1.txt"), VISIT)
    files |= dict.fromkeys(("dictation.txt", "shift/1.txt"), "Temp 98.6, on room air.")
    files |= {
        "ward.json": rows,
        "ward.csv": "id,name,type,unit\n7,Heart rate,numeric,bpm\n",
        "shift.jsonl": '{"transcript": "Pulse 82.", "patient": "7"}',
        "test.conll": "no\tO\nfever\tB-problem\n",
        "types.yaml": "problem: problem",
        "predicted.jsonl": tagged,
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    for name in ("round.m4a", "round.wav", "visit.wav") if page.name == "audio.md" else ():
        shutil.copy(request.getfixturevalue("spoken")("Her heart rate is eighty two."), tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr("clinscribe.reading.audio.recogniser.DEFAULT_MODEL", "tiny")
    url = scripted(nothing).server.url
    return lambda example: re.sub(r"http://localhost:\d+/v1|(?<=--llm-url )URL", url, example)


@pages_with("sh")
def test_commands(reader, page):
    for line in reader("".join(blocks(page, "sh"))).splitlines():
        if line.startswith("echo"):
            subprocess.run(line, shell=True, check=True)
        elif line.startswith("clinscribe "):
            arguments = shlex.split(re.sub(r"\[(--.*?)\]", r"\1", line), comments=True)[1:]
            assert parser().parse_args(arguments)
            assert ONLY_PARSED.search(line) or main(arguments) == 0, line


@pages_with("console")
def test_what_a_command_is_shown_to_print(reader, page):
    def without_confidences(text):
        return re.sub(r"\b\d+%", "", text).split()

    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE):
        if command.startswith("cat "):
            Path(command.removeprefix("cat ")).write_text(shown, encoding="utf-8")
        else:
            printed = subprocess.run(reader(command), shell=True, check=True, capture_output=True, text=True).stdout
            assert without_confidences(re.sub("─+", "", printed)) == without_confidences(re.sub("─+", "", shown))


@pages_with("python")
def test_python_and_the_values_in_its_comments(reader, page):
    for block in blocks(page, "python"):
        if "import ray" in block:
            continue  # test_batches.py runs it, on its own Ray instance
        names, lines = {}, [*block.splitlines(), ""]
        for statement in ast.parse(reader(block)).body:
            code = ast.unparse(statement)
            shown = re.search(r'(?:^|  )# ([\[{"].*)', "\n".join(lines[statement.end_lineno - 1 :][:2]), re.MULTILINE)
            if isinstance(statement, ast.Expr) and shown:
                assert eval(code, names) == ast.literal_eval(shown[1])
            else:
                exec(code, names)


@pytest.mark.parametrize(
    "page",
    [*PAGES, *ROOT.glob("corpus/**/README.md"), *ROOT.glob("src/**/README.md")],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links(page):
    for file, section in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if section:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert section in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
