from pathlib import Path
from random import Random

import pytest
from flowsheet_accuracy import CASES, OWN_WARDS
from hypothesis import given
from hypothesis import strategies as st

from clinscribe import InputError
from clinscribe.flowsheet.local.targets import Label
from clinscribe.flowsheet.train.corpus import Span, Ward
from clinscribe.flowsheet.train.lessons import lessons
from clinscribe.flowsheet.train.material import Material

CORPUS = Path(__file__).parents[1] / "corpus/flowsheet"
ROWS = "[rows]\nhr | number | Pulse ~ HR | bpm\nnau | single | Nausea | Yes ~ Y ; No\n[speech]\n"


@pytest.fixture(scope="module")
def material():
    return Material.gather([CORPUS], None)


def test_brackets_give_each_statement_its_standing_and_labels(tmp_path):
    (tmp_path / "ward.txt").write_text(ROWS + "So [was 90|past: hr=90], [80, feels sick|hr=80; nau=Yes]")
    assert Ward.read(tmp_path / "ward.txt").lines == [
        [
            Span("So "),
            Span("was 90", "past", (Label("hr", "90"),)),
            Span(", "),
            Span("80, feels sick", "current", (Label("hr", "80"), Label("nau", "Yes"))),
        ]
    ]


@given(st.lists(st.sampled_from([*"[]|;:= ", "hr", "nau", "past", "80", "Yes"]), min_size=1).map("".join))
def test_any_line_is_read_or_refused_by_its_number(tmp_path_factory, line):
    path = tmp_path_factory.getbasetemp() / "ward.txt"
    path.write_text(ROWS + "x" + line)
    try:
        assert "[" not in "".join(span.text for span in Ward.read(path).lines[0])
    except InputError as error:
        assert "line 5" in str(error)


def test_no_measured_dictation_is_also_trained_on(material):
    def texts(wards):
        return {"".join(span.text for span in line) for ward in wards for line in ward.lines}

    measured = map(Ward.read, (CASES / f"{name}.txt" for name in OWN_WARDS))
    assert not texts(measured) & texts(material.wards + material.tuning)


def test_a_seed_fixes_the_generated_text_and_its_labels_fit_the_renamed_rows(material):
    first, again = (list(lessons(material.wards[::6], [], 12, Random(1))) for _ in range(2))
    assert [example.words for lesson in first for example in lesson.examples] == [
        example.words for lesson in again for example in lesson.examples
    ]
    for lesson in first:
        rows = {row.id: row for row in lesson.rows}
        labels = [label for example in lesson.examples for marked in example.marked for label in marked.charted]
        assert labels and all(value in (rows[key].options or [value]) for key, value in labels)
