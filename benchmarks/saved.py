"""One short visit, as each speech service and program would save it."""

import io
import json
import zipfile
from xml.sax.saxutils import escape

import openpyxl

TURNS = [
    (0, "What brings you in today?"),
    (1, "I've had burning when I pee, and my back aches."),
    (0, "Let's start nitrofurantoin 100 mg twice a day for your infection."),
    (1, "Thank you, doctor."),
]
ROLES, NAMES = ("Doctor", "Patient"), ("Ilse Brandt", "Tomás Ortega")


def _spoken():
    """Each turn's speaker, text and words, a word every half second."""
    clock = 1.0
    for speaker, text in TURNS:
        words = [(word, clock + at / 2, clock + at / 2 + 0.4) for at, word in enumerate(text.split())]
        clock = words[-1][2] + 0.6
        yield speaker, text, words


SPOKEN = list(_spoken())
WORDS = [(speaker, *word) for speaker, _, words in SPOKEN for word in words]
# Captions break the dose from its unit.
CUES = [
    (speaker, " ".join(word for word, _, _ in part), part[0][1], part[-1][2])
    for speaker, _, words in SPOKEN
    for part in (words[:4], words[4:])
    if part
]
WHOLE = " ".join(text for _, text in TURNS)


def clock(seconds, mark="."):
    return f"00:00:{seconds:06.3f}".replace(".", mark)


def docx(*paragraphs):
    """A paragraph that starts with < is given as XML."""
    body = "".join(p if p[0] == "<" else f"<w:p><w:r><w:t>{escape(p)}</w:t></w:r></w:p>" for p in paragraphs)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>')
    return file.getvalue()


def xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def _aws_items(words):
    for speaker, word, start, end in words:
        said = [{"content": word.rstrip(".,?"), "confidence": "0.99"}]
        times = {"start_time": str(start), "end_time": str(end)}
        yield {"type": "pronunciation", **times, "speaker_label": f"spk_{speaker}", "alternatives": said}
        if word[-1] in ".,?":
            yield {"type": "punctuation", "alternatives": [{"content": word[-1], "confidence": "0.0"}]}


def _azure(channel):
    return [
        {"recognitionStatus": "Success", "channel": channel, "speaker": s + 1, "nBest": [{"display": text}]}
        | {"offsetInTicks": words[0][1] * 1e7, "durationInTicks": (words[-1][2] - words[0][1]) * 1e7}
        for s, text, words in SPOKEN
    ]


def _in_milliseconds(words, speaker):
    return [{"text": w, "start": int(a * 1000), "end": int(b * 1000), "speaker": "AB"[speaker]} for w, a, b in words]


SERVICES = {
    "whisperx": {
        "segments": [
            {"start": words[0][1], "end": words[-1][2], "text": f" {text}", "speaker": f"SPEAKER_0{s}"}
            | {"words": [{"word": w} | ({} if w.isdigit() else {"start": a, "end": b}) for w, a, b in words]}
            for s, text, words in SPOKEN
        ]
    },
    "openai": {
        "text": WHOLE,
        "segments": [{"start": a, "end": b, "text": t, "speaker": "AB"[s]} for s, t, a, b in CUES],
    },
    "aws": {"results": {"transcripts": [{"transcript": WHOLE}], "items": [*_aws_items(WORDS)]}},
    "aws_segments": {
        "results": {
            "audio_segments": [
                {"transcript": t, "start_time": str(a), "end_time": str(b), "speaker_label": f"spk_{s}"}
                for s, t, a, b in CUES
            ]
        }
    },
    "aws_channels": {
        "results": {
            "channel_labels": {"channels": [{"items": [*_aws_items(w for w in WORDS if w[0] == s)]} for s in (0, 1)]}
        }
    },
    "healthscribe": {
        "Conversation": {
            "TranscriptSegments": [
                {"BeginAudioTime": a, "EndAudioTime": b, "Content": t}
                | {"ParticipantDetails": {"ParticipantRole": ("CLINICIAN_0", "PATIENT_1")[s]}}
                for s, t, a, b in CUES
            ]
        }
    },
    "azure_with_both_sides_of_a_stereo_file": {"recognizedPhrases": _azure(0) + _azure(1)},
    "azure_fast": {
        "combinedPhrases": [{"text": WHOLE}],
        "phrases": [
            {"speaker": s + 1, "text": t, "offsetMilliseconds": a * 1000, "durationMilliseconds": (b - a) * 1000}
            for s, t, a, b in CUES
        ],
    },
    "deepgram": {
        "results": {
            "channels": [
                {
                    "alternatives": [
                        {"words": [{"punctuated_word": w, "start": a, "end": b, "speaker": s} for s, w, a, b in WORDS]}
                    ]
                }
            ]
        }
    },
    "assemblyai": {
        "id": "job",
        "text": WHOLE,
        "utterances": [
            _in_milliseconds([(text, words[0][1], words[-1][2])], s)[0] | {"words": _in_milliseconds(words, s)}
            for s, text, words in SPOKEN
        ],
    },
    "list": [{"speaker": NAMES[s], "text": t, "start": a, "end": b} for s, t, a, b in CUES],
}

TIMED = {f"{name}.json": json.dumps(document) for name, document in SERVICES.items()} | {
    "teams.vtt": "WEBVTT\n\nNOTE made by\na test\n\n"
    + "".join(f"a-{a}\n{clock(a)} --> {clock(b)}\n<v {NAMES[s]}>{escape(t)}</v>\n\n" for s, t, a, b in CUES),
    "zoom.vtt": "WEBVTT\n\n" + "".join(f"7\n0:{a} --> 0:{b:.1f}\n{NAMES[s]}: {t}\n\n" for s, t, a, b in CUES),
    "film.srt": "".join(f"7\n{clock(a, ',')} --> {clock(b, ',')}\n<i>{ROLES[s]}: {t}</i>\n\n" for s, t, a, b in CUES),
    "table.tsv": "Start\tEnd\tSpeaker\tText\n"
    + "".join(f"{a * 1e3:.0f}\t{b * 1e3:.0f}\t{s}\t{t}\n" for s, t, a, b in CUES),
    "stamps.txt": "".join(f"[00:00:{words[0][1]:02.0f}] {NAMES[s]}: {text}\n" for s, text, words in SPOKEN),
    "otter.txt": "".join(f"Speaker {s + 1}  0:{words[0][1]:02.0f}\n{text}\n\n" for s, text, words in SPOKEN),
    "teams.docx": docx(*(p for s, text, words in SPOKEN for p in (f"{NAMES[s]}   0:{words[0][1]:02.0f}", text))),
}
UNTIMED = {
    "names.txt": "Elm Clinic transcript\nDate: 3 May 2026\n\n" + "".join(f"{NAMES[s]}: {t}\n" for s, t in TURNS),
    "initials.txt": "".join(f"{'DP'[s]}: {text}\n" for s, text in TURNS),
    "bold.md": "".join(f"**{ROLES[s]}:** {text}\n\n" for s, text in TURNS),
    "above.txt": "".join(f"{ROLES[s]}:\n{text}\n\n" for s, text in TURNS),
    "tags.txt": "".join(f"[SPEAKER_0{s}] {text}\n" for s, text in TURNS),
    "excel.csv": "Visit of 3 May;\n;\nSPEAKER;TRANSCRIPT\n" + "".join(f'{ROLES[s]};"{t}"\n;\n' for s, t in TURNS),
    "unquoted.csv": "".join(f"{ROLES[s]},{text}\n" for s, text in TURNS),
    "sheet.xlsx": xlsx(Visit=[["Role", "Utterance"], *([ROLES[s], text] for s, text in TURNS)]),
}
