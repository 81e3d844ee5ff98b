"""Turns each corpus from its publisher's layout into ours. `get` returns the bytes at a host and path."""

import csv
import io
import json
import re
import zipfile
from itertools import islice
from pathlib import PurePosixPath

SPLITS = ("train", "dev")

# SIMORD's provenance counts sentences as NLTK's Punkt cut them. These two patterns make the same cuts in its
# visits, and are not meant for other text. Punkt takes "OK." for an abbreviation before the words listed.
SENTENCE_END = re.compile(r'(?:(?<=[.?!])|(?<=[.?!] "))\s+(?!"(?:\s|$))')
NOT_AN_END = re.compile(
    r"(?:\.\.\.|\b(?i:dr|mr|mrs|ms|feb)\.)\s|(?<!\S)[B-HJ-Zb-z]\.\s(?!Uh|OK)|\bOK\.\s(?=[a-z,.]|(?:Again|All|Alright"
    r"|And|Any|Apart|April|Are|Bowel|Bye|Can|Could|Do|Family|Great|Has|Have|How|Is|Just|Let|My|No|Not|Now|OK|Ohh|Ooh"
    r"|She|Sure|Sweet|Take|Tell|That|Um|We|Well|What|With|Yeah|You)\b)"
)
HEADINGS = {
    "chief_complaint": "CHIEF COMPLAINT|CC",
    "present_illness": "HISTORY OF PRESENT ILLNESS|HPI",
    "past_medical_history": "(PAST|(PAST )?(MEDICAL|SURGICAL)|BIRTH) HISTORY",
    "medications": "(CURRENT )?MEDICATIONS",
    "allergies": "ALLERGIES",
    "family_history": "FAMILY HISTORY",
    "social_history": "SOCIAL HISTORY",
    "review_of_systems": "REVIEW OF (SYSTEMS|SYMPTOMS)",
    "examination": "(PHYSICAL )?EXAM(INATION)?|VITALS( REVIEWED)?",
    "results": "RESULTS",
    "preliminary_diagnosis": "ASSESSMENT( AND PLAN)?|IMPRESSION",
    "treatment_recommendations": "PLAN|INSTRUCTIONS|PROCEDURE|ORDERS",
}
PLAN_LINE = re.compile(
    r"[-•\s]*(Medical Treatment|Patient Education|Patient Agreements|Additional Testing|Specialist Referral)"
)
# Our copy of IMCS-21 was a third party's selection, which follows no rule that we could find.
IMCS_DEV = """
10300725 10281767 10286582 10284638 10287625 10420275 10469897 10485470 10739942 10727119 10809446 10436360 10274689
10056201 10324876 10339634 10348914 10335063 10322885 10345604 10354982 10323312 10361775 10356101 10342587 10357181
10359262 10365530 10326431 10364134 10332452 10351608 10377761 10386290 10031858 10154237 10020400 10025954 10054040
10129820 10031936 10131830 10125134 10126307 10035994 10041940 10113334 10037162 10039491 10043402 10039682 10029209
10053204 10026624 10003026 10155990 10115296 10136635 10017925 10230033 10161345 10259139 10182748 10242191 10251569
10254957 10184162 10162977 10171923 10251585 10235944 10256634 10236535 10172720 10254693 10256742 10169003 10236292
10161079 10257794 10259056 10182770 10163114 10259527 10230590 10273052 10260096 10309191 10303034 10278846 10303460
10314181 10317884 10268297 10273608 10302502 10264160 10269718 10305861 10268717 10269261 10308783 10269408 10319963
10304053 10320588 10319092 10260645 10279249 10260199 10272369 10310149 10309738 10319716 10311859 10260190 10276774
10278926 10308677 10071900 10081528 10110161 10095872 10063127 10094202 10063352 10075507 10111841 10063003 10087556
10097362 10211797 10196871 10207504 10223952 10197115 10202135 10205248 10214315 10197306 10222589 10199466 10195134
10200306 10214037 10228006 10211488 10656651 10009434 10892263 10313515 10009974 10299631 10329082 10525317 10014081
10024315 10025885 10026146 10089127 10090810 10097141 10103594 10105877 10108555 10113847 10113856 10114255 10115288
10119419 10125656 10126831 10127215 10128165 10130435 10158764 10159219 10160032 10160100 10160595 10160778 10166866
10170854 10173057 10177047 10184762 10185130 10188646 10190094 10192710 10193231 10195833 10199090 10200718 10201439
10202332 10205178 10206670 10206828 10233815 10234277 10235223 10236687 10238756 10243045 10244389 10276840 10280174
10282415 10283163 10283358 10284675 10286689 10287192 10288565 10289164 10292726 10299195 10300622 10301188 10303278
10303367 10305695 10307534 10313994 10313998 10314228 10315397 10315619 10318413 10318486 10320562 10322152 10328017
10329783 10329802 10330824 10331436 10333194 10334755 10337289 10339479 10339599 10340157 10342476 10343673 10344881
10346004 10346976 10347164 10347220 10347724 10351426 10359384 10360106 10365794 10365840 10367059 10369459 10372140
10372608 10400405 10405223 10405518 10405628 10406010 10406880 10410545 10411436 10412497 10413049 10420315 10421775
10421907 10425533 10426919 10427156 10436076 10439907 10484596 10486804 10487068 10489096 10489130 10489540 10489811
10490091 10494746 10496430 10498471 10499220 10499370 10501977 10503107 10503688 10505282 10511143 10511278 10513717
10517361 10517527 10517882 10520085 10523058 10537819 10587056 10595871 10598483 10600006 10608836 10618564 10621039
10642754 10643794 10644554 10646150 10653158 10653720 10654358 10656792 10659024 10661245 10664087 10664290 10667132
10669894 10671430 10672500 10674453 10675602 10732886 10736005 10742145 10746036 10752237 10754991 10762750 10763697
10769238 10770280 10771436 10771780 10775101 10778228 10783859 10784849 10787566 10787762 10792359 10794066 10798209
10799495 10804156 10824454 10828325 10829071 10829220 10829474 10829950 10834484 10835516 10836488 10836956 10845671
10846366 10846852 10846933 10847829 10854835 10860739 10862906 10863689 10864220 10864720 10865903 10398220 10769637
10800956
""".split()  # noqa: SIM905


def github(get, repository, path):
    return get(f"raw.githubusercontent.com/{repository}/HEAD/{path}").decode("utf-8-sig")


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def numbered(said):
    return [{"turn_id": n, "speaker": speaker, "transcript": text} for n, (speaker, text) in enumerate(said, 1)]


def synur(get):
    home = "huggingface.co/datasets/microsoft/SYNUR/resolve/main"
    for split in SPLITS:
        rows = map(json.loads, get(f"{home}/data/mediqa_synur_{split}-00000-of-00001.jsonl").strip().splitlines())
        yield f"{split}.jsonl", [{key: row[key] for key in ("id", "transcript", "observations")} for row in rows]
    yield "schema.json", json.loads(get(f"{home}/synur_schema.json"))


def visits(get, prefix=""):
    """SIMORD's visits, which also decide the splits of ACI-Bench and PriMock57."""
    orders = json.loads(github(get, "jpcorb20/mediqa-oe", "data/orders_data.json"))
    return [(f"{split}.jsonl", [each for each in orders[split] if each["id"].startswith(prefix)]) for split in SPLITS]


def simord(get):
    def line(id, orders):
        said = aci_speech(get, id) if id.startswith("acibench") else primock_speech(get, id)
        return {"id": id, "transcript": in_sentences(said), "expected_orders": orders}

    for name, chosen in visits(get):
        yield name, [line(visit["id"], visit["expected_orders"]) for visit in chosen]


def in_sentences(said):
    return numbered((speaker, sentence) for speaker, text in said for sentence in sentences(text))


def sentences(text):
    kept = {match.end() - 1 for match in NOT_AN_END.finditer(text)}
    cuts = [match.start() for match in SENTENCE_END.finditer(text) if match.start() not in kept]
    return filter(None, (text[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True)))


def aci_row(get, id, suffix=""):
    """An id such as acibench_D2N005_virtassist_train ends with the name of the file that holds the visit."""
    _, encounter, _, file = id.split("_", 3)
    rows = table(github(get, "wyim/aci-bench", f"data/challenge_data/{file}{suffix}.csv"))
    return {row["encounter_id"]: row for row in rows}[encounter]


def aci_speech(get, id):
    """A line with no speaker counts as the doctor's, and a guest as the patient."""
    for line in aci_row(get, id)["dialogue"].split("\n"):
        yield "PATIENT" if line.strip().startswith("[patient") else "DOCTOR", line.split("]", 1)[-1]


def aci(get):
    def line(id):
        row, patient = aci_row(get, id), aci_row(get, id, "_metadata")
        record = {
            "age": patient["patient_age"].strip().removesuffix(".0"),
            "gender": patient["patient_gender"].strip().lower(),
        } | cut_at_headings(row["note"])
        record["chief_complaint"] = record["chief_complaint"] or patient["cc"].strip()
        return {"id": row["encounter_id"], "transcript": row["dialogue"], "note": row["note"], "record": record}

    for name, chosen in visits(get, "acibench"):
        yield name, [line(id) for id in sorted(visit["id"] for visit in chosen)]


def cut_at_headings(note):
    lines, field = {name: [] for name in HEADINGS}, None
    for line in filter(None, map(str.strip, note.split("\n"))):
        if heading := next((name for name in HEADINGS if re.fullmatch(f"({HEADINGS[name]}):?", line)), None):
            field = heading
        elif field == "preliminary_diagnosis" and PLAN_LINE.match(line):
            lines["treatment_recommendations"].append(line)
        elif field:
            lines[field].append(line)
    return {name: "\n".join(found) for name, found in lines.items()}


def primock_file(get, id, path):
    _, day, number = id.split("_")
    return github(get, "babylonhealth/primock57", path.format(f"day{day}_consultation{int(number):02}"))


def primock_speech(get, id):
    """Each speaker has a TextGrid of their own. They are merged by starting time, the doctor first in a tie."""
    said = []
    for speaker in ("doctor", "patient"):
        grid = primock_file(get, id, f"transcripts/{{}}_{speaker}.TextGrid")
        for start, text in re.findall(r'xmin = (\S+)\s+xmax = \S+\s+text = "((?:[^"]|"")*)"', grid):
            words = re.sub(r"</?UNSURE>|<(UNIN|INAUDIBLE_SPEECH)/>", "", text.replace('""', '"')).split()
            said.append((float(start), speaker.upper(), " ".join(words)))
    return [(speaker, text) for _, speaker, text in sorted(said, key=lambda each: each[0])]


def primock(get):
    def line(id):
        note = json.loads(primock_file(get, id, "notes/{}.json"))["note"]
        return {"id": id, "transcript": in_sentences(primock_speech(get, id)), "note": note}

    for name, chosen in visits(get, "primock57"):
        yield name, [line(visit["id"]) for visit in chosen]


def mts(get):
    def line(part, row):
        texts = {"transcript": "dialogue", "section_header": "section_header", "section_text": "section_text"}
        return {"id": f"mts-{part}-{row['ID']}"} | {key: row[column].strip() for key, column in texts.items()}

    for split, part in zip(SPLITS, ("TrainingSet", "ValidationSet"), strict=True):
        rows = table(github(get, "abachaa/MTS-Dialog", f"Main-Dataset/MTS-Dialog-{part}.csv"))
        yield f"{split}.jsonl", [line(part, row) for row in rows]


def imcs(get):
    def line(id, visit):
        said = ((turn["speaker"], turn["sentence"]) for turn in visit["dialogue"])
        return {"id": id, "record": visit["report"][0], "transcript": numbered(said)}

    train, dev = (json.loads(github(get, "lemuria-wchen/imcs21", f"dataset/{split}.json")) for split in SPLITS)
    # Every visit in our copy has 21 to 71 turns.
    chosen = (id for id in train if id not in IMCS_DEV and 21 <= len(train[id]["dialogue"]) <= 71)
    yield "train.jsonl", [line(id, train[id]) for id in chosen]
    both = train | dev
    yield "dev.jsonl", [line(id, both[id]) for id in IMCS_DEV if id in both]


def vietmed(get):
    from pyarrow import parquet  # only this corpus needs it

    home = "datasets/leduckhai/VietMed-NER"
    paths = sorted(each["rfilename"] for each in json.loads(get(f"huggingface.co/api/{home}"))["siblings"])

    def rows(part):
        for path in paths:
            if re.search(rf"\b{part}\b.*\.parquet$", path):
                content = io.BytesIO(get(f"huggingface.co/{home}/resolve/main/{path}"))
                yield from parquet.ParquetFile(content).read(["words", "labels"]).to_pylist()

    for name, part, prefix, limit in (
        ("train", "train", "train", None),
        ("dev", "validation", "dev", None),
        ("unseen", "test", "test", 800),
    ):
        yield f"{name}.jsonl", [{"id": f"{prefix}-{n:04}"} | row for n, row in enumerate(islice(rows(part), limit))]


def maccrobat(get):
    """Of every ten reports in order, eight are for training, the ninth is dev and the tenth is left out."""
    archive = zipfile.ZipFile(io.BytesIO(get("ndownloader.figshare.com/files/21489405")))
    reports = sorted(name.removesuffix(".txt") for name in archive.namelist() if re.search(r"(^|/)\d+\.txt$", name))

    def lines(report):
        text, standoff = (archive.read(report + suffix).decode() for suffix in (".txt", ".ann"))
        for n, (words, labels) in enumerate(tagged(text, standoff)):
            yield {"id": f"{PurePosixPath(report).name}-{n:03}", "words": words, "labels": labels}

    for split, places in zip(SPLITS, (range(8), [8]), strict=True):
        yield f"{split}.jsonl", [line for n, each in enumerate(reports) if n % 10 in places for line in lines(each)]


def tagged(text, standoff):
    """The words and BIO labels of each line. Of two entities that overlap, the longer is kept."""
    found = re.findall(r"(?m)^T\d+\t(\S+) (\d+) (?:[\d; ]+ )?(\d+)\t", standoff)
    spans = sorted(((int(start), int(end), type) for type, start, end in found), key=lambda span: span[0] - span[1])
    for line in re.finditer(r".*\S.*", text):
        words = list(re.compile(r"\d+\.\d+|\w+|[^\w\s]").finditer(text, *line.span()))
        labels = ["O"] * len(words)
        for start, end, type in spans:
            inside = [n for n, word in enumerate(words) if word.start() < end and start < word.end()]
            if all(labels[n] == "O" for n in inside):
                for n in inside:
                    labels[n] = f"{'B' if n == inside[0] else 'I'}-{type}"
        yield [word[0] for word in words], labels
