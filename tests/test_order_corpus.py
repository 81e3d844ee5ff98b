from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from orders_accuracy import own_visits

from clinscribe import InputError
from clinscribe.orders.gold import LabelledOrder
from clinscribe.orders.train.corpus import marked, read_scripts, transcript_of, visit_of
from clinscribe.orders.train.lessons import lessons
from clinscribe.orders.train.material import Material


@pytest.fixture(scope="module")
def material():
    return Material.gather([Path(__file__).parents[1] / "corpus/orders"])


def test_the_last_word_on_an_order_decides_whether_it_stands(tmp_path):
    (tmp_path / "visit.txt").write_text(
        "== Gout\nD: It's [gout|c why]. Um, [colchicine|c med new] [1 mg|c old], no, [500 mcg|c dose].\n"
        "D: And an [x-ray|x img new].\nP: I had one.\nD: Then [skip that|x retracted]."
    )
    [script] = read_scripts(tmp_path / "visit.txt")
    assert visit_of(script, "a").orders == (LabelledOrder("medication", "colchicine 500 mcg", "gout", (1,)),)


@given(st.lists(st.sampled_from([*"[]|: ", "a", " med", " new", " dose", "um", "[5|a dose]", "[x|a med new]"])))
def test_any_line_is_read_or_refused_by_its_number(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "visit.txt"
    path.write_text("== Title\nD: So " + "".join(pieces))
    try:
        talk, marks = marked(read_scripts(path)[0])
    except InputError as error:
        assert "line 2" in str(error)
    else:
        assert "[" not in talk.said and all(mark.end <= len(talk.words) for mark in marks)


def test_no_measured_consultation_is_also_trained_on(material):
    trained = {turn.text for script in material.scripts for turn in transcript_of(script).turns}
    measured = {turn.text for visit in own_visits() for turn in visit.transcript.turns if len(turn.text) > 80}
    assert measured and not measured & trained


def test_a_seed_fixes_the_varied_text(material):
    def said(seed):
        return [example.talk.said for lesson in lessons(material, 5, Random(seed)) for example in lesson]

    assert said(1) == said(1) != said(2)
