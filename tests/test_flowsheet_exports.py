import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved import xlsx

from clinscribe import Flowsheet, FlowsheetExtractor, InputError, Row
from clinscribe.cli.main import main
from clinscribe.flowsheet.twins import twins

ROWS = (
    Row("008", "Temp", "NUMERIC", unit="°C", range=(30.5, 43)),
    Row("9", "O2 Device", "SINGLE_SELECT", ("None (room air, RA)", "Nasal cannula"), codes=("RA", "NC")),
    Row("10", "Breath Sounds", "MULTI_SELECT", ("Clear", "Crackles"), codes=("1", "2")),
    Row("11", "BP", "STRING"),
)
PER_ROW = [
    ["Row ID", "Display Name", "Data Type", "Units", "Min", "Max", "Choices", "Option Codes"],
    ["008", "Temp", "Numeric", "°C", "30,5", 43, "", ""],
    [9, "O2 Device", "Drop-down", "", "", "", "None (room air, RA), Nasal cannula", "RA, NC"],
    [10, "Breath Sounds", "Multi-select", "", "", "", "Clear, Crackles", "1, 2"],
    [11, "BP", "Blood Pressure", "", "", "", "", ""],
]
PER_OPTION = """FLO_MEAS_ID,FLO_MEAS_NAME,DISP_NAME,VAL_TYPE,UNITS,MIN_VALUE,MAX_VALUE,MULTI_SELECT_YN,LINE,CUST_LIST_VALUE,CUST_LIST_MAP_VALUE
008,R TEMP,Temp,Temperature,°C,30.5,43,N,NULL,NULL,NULL
9,R O2,O2 Device,Custom List,,,,N,1,"None (room air, RA)",RA
10,R BS,Breath Sounds,Custom List,,,,Y,1,Clear,1
,,,,,,,,2,Crackles,2
9,R O2,O2 Device,Custom List,,,,N,2,Nasal cannula,NC
11,R BP,BP,String Type,,,,N,,,
"""  # noqa: E501


def coded(*pairs):
    return [{"valueCoding": {"code": code, "display": label}} for label, code in pairs]


def extension(name, **value):
    return {"url": f"http://hl7.org/fhir/StructureDefinition/{name}", **value}


ITEMS = [
    {"linkId": "008", "text": "Temp", "type": "decimal"}
    | {
        "extension": [
            extension("questionnaire-unit", valueCoding={"display": "°C"}),
            extension("minValue", valueDecimal=30.5),
            extension("maxValue", valueInteger=43),
        ]
    },
    {"linkId": "note", "text": "Check twice", "type": "display"},
    {"linkId": "9", "text": "O2 Device", "type": "choice"}
    | {"answerOption": coded(("None (room air, RA)", "RA"), ("Nasal cannula", "NC"))},
    {"linkId": "10", "text": "Breath Sounds", "type": "choice", "repeats": True, "answerValueSet": "#sounds"},
    {"linkId": "11", "text": "BP", "type": "string"},
]
SOUNDS = {
    "id": "sounds",
    "expansion": {"contains": [c["valueCoding"] for c in coded(("Clear", "1"), ("Crackles", "2"))]},
}


def questionnaire(items):
    return json.dumps({"resourceType": "Questionnaire", "contained": [SOUNDS], "item": items})


FILES = {
    "semicolons.csv": "Ward 7 rows;;\n\n" + "\n".join(";".join(map(str, row)) for row in PER_ROW),
    "epic.csv": PER_OPTION,
    "one_sheet.xlsx": xlsx(Rows=[["Ward 7"], [], *PER_ROW]),
    "two_sheets.xlsx": xlsx(
        Rows=[row[:6] for row in PER_ROW],
        Options=[["Row ID", "Option", "Code"]]
        + [[row.id, *pair] for row in ROWS for pair in zip(row.options, row.codes, strict=True)],
    ),
    "questionnaire.json": questionnaire(ITEMS),
    "own.json": Flowsheet(ROWS).to_json(),
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="rows.csv", /, **columns):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Flowsheet.read(tmp_path / name, columns)

    return read


@pytest.mark.parametrize("name", FILES)
def test_each_export_gives_the_same_rows_with_their_stored_codes(read, name):
    flowsheet = read(FILES[name], name)
    assert (flowsheet.rows, flowsheet.notes) == (ROWS, ())
    assert flowsheet["9"].code_of("Nasal cannula") == "NC"


def test_unusual_headings_can_be_mapped(read):
    text = "Nr,Bezeichnung,Art,Werte\n1,Pupils,list,Equal|Unequal"
    with pytest.raises(InputError, match="No header was recognised.*--columns"):
        read(text)
    [row] = read(text, id="nr", name="Bezeichnung", value_type="Art", options="Werte")
    assert row == Row("1", "Pupils", "SINGLE_SELECT", ("Equal", "Unequal"))


def test_what_was_assumed_or_left_out_is_noted(read):
    flowsheet = read("id,name,unit\n,Urine,\n1,Output,mL\n2,Colour,")
    assert [(row.group, row.value_type) for row in flowsheet] == [("Urine", "NUMERIC"), ("Urine", "STRING")]
    assert "line 2 was read as a heading" in flowsheet.notes[0] and "no type in words" in flowsheet.notes[1]
    items = [
        *ITEMS,
        {"linkId": "photo", "type": "attachment"},
        {"linkId": "x", "type": "choice", "answerValueSet": "y"},
    ]
    assert [note.split()[1] for note in read(questionnaire(items), "q.json").notes] == ["photo", "x"]


@pytest.mark.parametrize(
    "lines, cause",
    [
        ("1,Pulse,numeric,\n1,Temp,numeric,", "line 3 has the id of line 2, but another name"),
        ("1,Pulse,gauge,", "line 2: The type gauge is unknown"),
        ("1,Pupils,list,", "line 2: Row 1 .* has no options"),
        ("1,Pupils,list,Equal,Unequal", "line 2 has more cells"),
        (",Pulse,numeric,", "line 2 has no id"),
    ],
)
def test_an_ambiguous_table_names_the_line_and_the_cause(read, lines, cause):
    with pytest.raises(InputError, match=f"rows.csv: {cause}"):
        read(f"id,name,type,options\n{lines}")


def test_a_row_that_another_answer_hides_is_flagged(read):
    only_on_oxygen = [{"question": "9", "operator": "=", "answerCoding": {"code": "NC"}}]
    flow = {"linkId": "12", "text": "O2 flow rate (L/min)", "type": "decimal", "enableWhen": only_on_oxygen}
    ward = FlowsheetExtractor(read(questionnaire([*ITEMS, flow]), "q.json"))
    for said, flags in (("On nasal cannula.", ()), ("On room air.", ("not_applicable",))):
        assert [o.flags for o in ward.extract(f"{said} Oxygen flow 2 liters.").observations if o.id == "12"] == [flags]


def test_twins_are_rows_that_mean_the_same():
    names = [
        "Pulse",
        "HR",
        "Temp (°C)",
        "Temperature",
        "Pedal pulse",
        "Pupil size L",
        "Pupil size R",
        "Drain 1",
        "Drain 2",
    ]
    rows = [Row(name, name, "NUMERIC") for name in names]
    colours = [replace(Row(group, "Colour", "STRING"), group=group) for group in ("Urine", "Stool")]
    assert twins(Flowsheet(rows + colours)) == [rows[:2], rows[2:4]]


def test_the_rows_command_shows_codes_and_warns_of_twins(tmp_path, capsys):
    (tmp_path / "rows.csv").write_text(PER_OPTION + "12,R T2,Temperature,Numeric,,,,N,,,")
    assert main(["rows", str(tmp_path / "rows.csv")]) == 0
    printed = capsys.readouterr()
    assert "Nasal cannula [NC]" in printed.out and "Twin rows: Temp (008), Temperature (12)" in printed.err


@given(st.sampled_from(sorted(FILES)), st.data())
def test_an_export_with_any_damage_is_read_or_refused_with_a_message(tmp_path_factory, name, data):
    content = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    start = data.draw(st.integers(0, len(content)))
    patch = data.draw(st.binary(max_size=3) | st.sampled_from([b"\n", b'"', b",", b";", b"[", b"null"]))
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content[:start] + patch + content[start + data.draw(st.integers(0, 40)) :])
    try:
        assert json.loads(Flowsheet.read(path).to_json())
    except InputError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    "text",
    [
        "Name,Type,Option,Code\nGait,select,Steady,1\nGait,select,Unsteady,2",
        "id,name,type,Value,Label\nGait,Gait,select,1,Steady\nGait,Gait,select,2,Unsteady\nPage 1 of 1,,,,",
        'Field Name,Field Type,Choices\nGait,radio,"1, Steady | 2, Unsteady"',
    ],
)
def test_an_options_code_is_told_from_its_label(read, text):
    assert read(text).rows == (Row("Gait", "Gait", "SINGLE_SELECT", ("Steady", "Unsteady"), codes=("1", "2")),)


def test_a_merged_group_cell_serves_the_rows_below_it(read):
    flowsheet = read(
        "Group,Name,Type,Options\nLeft pupil,Size,number,\n,Note,text,N/A\nRight pupil,Size,number,\n,Note,text,-"
    )
    assert [(row.id, row.options) for row in flowsheet][1::2] == [("Left pupil: Note", ()), ("Right pupil: Note", ())]
