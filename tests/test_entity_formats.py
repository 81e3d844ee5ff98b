"""CoNLL in and out, the page in colour, and the words that offsets rest on."""

import json
import unicodedata
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from clinscribe import InputError, Transcript
from clinscribe.cli.main import main
from clinscribe.entities.gold import parse_labelled
from clinscribe.entities.languages import languages
from clinscribe.entities.train.corpus import marked_line
from clinscribe.entities.train.material import Material
from clinscribe.entities.words import tokens, words
from clinscribe.reading.conll import looks_like_conll

CORPUS = Path(__file__).parents[1] / "corpus/entities"
GOLD = "No\tO\nfever\tB-problem\n.\tO\n\nHe\tO\nhas\tO\nheart\tB-problem\nfailure\tI-problem\n\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(arguments) == status
        return capsys.readouterr().out

    return run


def test_conll_is_read_written_and_scored(run):
    Path("gold.txt").write_text(GOLD)
    assert run("entities", "gold.txt", "--format", "conll") == GOLD
    for predicted in ("predicted.conll", "predicted.jsonl"):
        run("entities", "gold.txt", "-o", predicted)
        assert json.loads(run("score", "entities", "gold.txt", predicted, "--format", "json"))["span_f1"] == 1
    assert "Exact-span F1 100.0" in run("score", "entities", "gold.txt", "predicted.conll")


def test_conll_keeps_given_words_whole_and_splits_plain_text(run):
    Path("a.jsonl").write_text('{"words": ["I", "can\'t", "take", "co-codamol"]}\n{"transcript": "Gout, again."}')
    lines = run("entities", "a.jsonl", "--format", "conll").splitlines()
    assert lines[:5] == ["I\tO", "can't\tO", "take\tO", "co-codamol\tB-drug", ""]
    assert lines[5:] == ["Gout\tB-problem", ",\tO", "again\tO", ".\tO", ""]


@pytest.mark.parametrize(
    "saved",
    [
        GOLD.replace("\t", " ").replace("\n", "\r\n"),
        GOLD.replace("\tO", "\t0").strip(),
        "-DOCSTART- -X- O\n\n\n" + GOLD.replace("\t", " NN "),
        "word,label\n" + GOLD.replace("\t", ","),
        "1 No O\n2 fever B-problem\n3 . O\n\n1 He O\n2 has O\n3 heart B-problem\n4 failure I-problem",
        "# exported on Monday\n" + GOLD.replace("I-", "E-").replace("fever\tB", "fever\tS"),
    ],
)
def test_conll_as_other_tools_save_it_reads_the_same(saved):
    assert looks_like_conll(saved)
    assert parse_labelled(saved, "saved") == parse_labelled(GOLD, "gold")


@pytest.mark.parametrize(
    "speech", ["Vitamin B-12\nVitamin B-6", "Pain 0\nNausea 0\nSedation 0", "Pain 0\nGroup B-positive"]
)
def test_speech_is_not_mistaken_for_conll(speech, tmp_path):
    (tmp_path / "note.txt").write_text(speech)
    assert [turn.text for turn in Transcript.read(tmp_path / "note.txt").turns] == speech.splitlines()


def test_a_word_with_a_space_is_kept_or_refused_but_never_cut():
    [labelled] = parse_labelled("a\tO\nheart attack\tB-Body part", "gold")
    assert [(entity.type, entity.text) for entity in labelled.entities] == [("Body part", "heart attack")]
    with pytest.raises(InputError, match="line 2: .*tabs"):
        parse_labelled("a O\nheart attack B-problem", "gold")


@pytest.mark.parametrize(
    "turns, expected",
    [
        (["Mr Nguyễn Văn Hùng has chest pain"], "en"),
        (["Minh takes metformin"], "en"),
        (["Is that right?", "Sí, sí."], "en en"),
        (["sốt"], "vi"),
        (["toi bi dau dau ba ngay nay"], "vi"),
        (["tôi dùng metformin lisinopril atorvastatin omeprazole", "paracetamol 500 mg"], "vi vi"),
        (["tôi bị đau đầu", "Start warfarin 5 mg tonight, recheck INR Monday", "dạ vâng"], "vi en vi"),
    ],
)
def test_the_language_of_each_turn(turns, expected):
    assert languages([*map(words, turns)]) == expected.split()


def test_the_page_shows_spans_in_colour_and_markup_stays_text(run):
    speech = 'No fever <script>alert("x")</script> & I take aspirin.'
    Path("a.jsonl").write_text(json.dumps({"id": "<b>bed", "transcript": speech}) + '\n{"id": "lost"}')
    page = BeautifulSoup(run("entities", "a.jsonl", "--format", "html", status=1), "html.parser")
    assert not page.find_all(["script", "b"])
    assert page.select_one(".turn p").get_text() == speech
    marks = {mark.get_text(): mark for mark in page.find_all("mark")}
    assert (marks["fever"]["data-label"], marks["aspirin"]["data-label"]) == ("problem · absent", "drug")
    assert marks["fever"]["style"] != marks["aspirin"]["style"]
    assert "Failed" in page.select("section")[1].get_text()


def test_both_places_for_a_tone_are_one_word():
    assert words("hoà thuỷ khoẻ quý") == words("HÒA thủy khỏe quý") == ["hòa", "thủy", "khỏe", "quý"]


def test_a_decimal_is_never_cut():
    assert words("Give .5 mg, or 2.5mg, or 1,000.") == ["give", ".5", "mg", ",", "or", "2.5mg", ",", "or", "1,000", "."]


@given(st.text())
def test_words_lie_in_order_within_any_text(text):
    edges = [edge for token in tokens(text) for edge in token[1:]]
    assert edges == sorted(edges)
    assert all(token.text and text[token.start : token.end].strip() for token in tokens(text))


@given(st.text("aăâeêoôơuưyđnghtắầẻệốờủự ,.1"))
def test_composed_and_decomposed_text_have_the_same_words(text):
    assert words(unicodedata.normalize("NFD", text.upper())) == words(text)


@given(st.text('aO0BI-#= \t\n[]|,"{}:'))
def test_any_label_file_is_read_or_refused_with_a_message(text):
    for read in (lambda: parse_labelled(text, "gold"), lambda: marked_line(text)):
        try:
            assert isinstance(read(), list | tuple)
        except InputError as error:
            assert str(error).endswith(".")


@pytest.mark.parametrize("language, types", [("en", 12), ("vi", 18)])
def test_the_corpus_reads_whole(language, types):
    material = Material.gather([CORPUS / language, CORPUS / "terms" / language])
    assert (material.language, len(material.types)) == (language, types)
