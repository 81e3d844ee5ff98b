import io
import json
import os
import shutil
import subprocess
import sys
import time
import tracemalloc
from base64 import urlsafe_b64decode

import av
import numpy as np
import pytest

from clinscribe import InputError, Recogniser, Transcript
from clinscribe.cli.main import main
from clinscribe.reading.audio import RATE
from clinscribe.reading.audio.memory import Memory
from clinscribe.reading.audio.sound import Sound
from clinscribe.reading.audio.voice import windows_in
from clinscribe.reading.audio.whisper import model_folder
from clinscribe.reading.cues import Cue

VITALS = "Her heart rate is eighty two. Her temperature is thirty seven point five."
QUESTION, ANSWER = "How long have you had your cough?", "My cough started about three days ago."
TINY = Recogniser("tiny")
CODECS = {"wav": "pcm_s16le", "mp3": "mp3", "m4a": "aac", "flac": "flac", "ogg": "libopus", "webm": "libopus"}


@pytest.fixture(scope="module")
def voice(spoken):
    return lambda text: np.concatenate([block[0] for block in Sound(io.BytesIO(spoken(text).read_bytes()))])


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def saved(path, *channels):
    layout = "stereo" if channels[1:] else "mono"
    with av.open(path, "w") as file:
        stream = file.add_stream(CODECS[path.suffix[1:]], RATE, layout=layout, bit_rate=40_000)
        frame = av.AudioFrame.from_ndarray(np.array(channels, np.float32), "fltp", layout)
        frame.sample_rate = RATE
        file.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.parametrize("suffix", CODECS)
def test_a_recording_is_charted_with_the_seconds_of_each_value(tmp_path, voice, ward, suffix):
    path = saved(tmp_path / f"bed.{suffix}", np.concatenate([silence(10), voice(VITALS)])).rename(tmp_path / "unnamed")
    pulse, temperature = ward.extract(Transcript.read(path, recogniser=TINY)).observations
    assert (pulse.value, temperature.value) == (82, 37.5)
    assert 9.5 < pulse.evidence[0].seconds[0] < 11 < temperature.evidence[0].seconds[0] < 14


@pytest.mark.parametrize(
    "sound", [silence(40), np.random.default_rng(0).normal(0, 0.1, 10 * RATE), np.sin(np.arange(5 * RATE) / 6)]
)
def test_silence_noise_and_a_beep_yield_no_words(tmp_path, sound):
    with pytest.raises(InputError, match="No speech was found"):
        Transcript.read(saved(tmp_path / "room.wav", sound), recogniser=TINY)


@pytest.mark.parametrize("bleed", [0, 0.1])
def test_two_microphones_give_two_speakers(tmp_path, voice, orders, bleed):
    first = np.concatenate([voice(QUESTION), silence(1), 0 * voice(ANSWER)])
    second = np.concatenate([0 * voice(QUESTION), silence(1), voice(ANSWER)])
    visit = Transcript.read(
        saved(tmp_path / "visit.wav", second + bleed * first, first + bleed * second), recogniser=TINY
    )
    assert [(turn.speaker, turn.text.split()[0]) for turn in visit.turns] == [("Channel 2", "How"), ("Channel 1", "My")]
    assert orders.extract(visit).inferred_roles == {"Channel 2": "clinician", "Channel 1": "patient"}


@pytest.mark.parametrize("right", [1, 0.5, 0, -1], ids=["same", "quieter", "dead", "opposite phase"])
def test_ordinary_stereo_gives_one_speaker(tmp_path, voice, right):
    [turn] = Transcript.read(saved(tmp_path / "a.wav", voice(QUESTION), right * voice(QUESTION)), recogniser=TINY).turns
    assert turn.speaker is None and turn.text.startswith("How long have you")


def test_long_sound_is_windowed_in_flat_memory_with_no_speech_lost(voice):
    def peak_and_speech(count):
        tracemalloc.start()
        lengths = [len(window) for _, window in windows_in((block[None] for _ in range(count)), 1)]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert max(lengths) <= 30 * RATE
        return peak, sum(lengths)

    block = np.concatenate([voice(VITALS), silence(2)])
    (short_peak, _), (long_peak, speech) = peak_and_speech(20), peak_and_speech(100)
    assert long_peak < 1.3 * short_peak and speech > 95 * len(voice(VITALS))


@pytest.mark.parametrize("suffix, place", [("wav", "stops at byte"), ("m4a", "in its header"), ("flac", r"at \d")])
def test_a_recording_that_was_cut_short_is_refused(tmp_path, voice, suffix, place):
    path = saved(tmp_path / f"cut.{suffix}", voice(VITALS))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"cut.{suffix}: The recording .*{place}"):
        Transcript.read(path, recogniser=TINY)


def test_a_transcription_reads_back_with_its_times(tmp_path, spoken, capsys):
    assert main(["transcribe", str(spoken(VITALS)), "--speech-model", "tiny", "-o", str(tmp_path / "said.jsonl")]) == 0
    assert main(["flowsheet", str(tmp_path / "said.jsonl"), "--format", "jsonl"]) == 0
    pulse = json.loads(capsys.readouterr().out)["observations"][0]
    assert pulse["value"] == 82 and pulse["evidence"][0]["seconds"][1] < 3


def test_a_caller_who_says_only_a_word_is_still_heard(tmp_path, voice):
    talk = np.tile(voice(VITALS), 20)
    sides = np.concatenate([talk, 0 * voice("No.")]), np.concatenate([0 * talk, voice("No.")])
    with saved(tmp_path / "call.wav", *sides).open("rb") as file:
        sound = Sound(file)
        assert [channel for channel, _ in windows_in(sound, sound.channels)].count(1) == 1


def test_a_second_task_does_not_transcribe_again_and_the_cache_shows_no_words(tmp_path, voice, monkeypatch, capsys):
    path, whisper = saved(tmp_path / "visit.wav", voice(ANSWER)), tmp_path / "whisper"
    shutil.copytree(model_folder("tiny"), whisper)
    monkeypatch.setenv("CLINSCRIBE_CACHE", str(tmp_path / "cache"))
    assert main(["orders", str(path), "--speech-model", str(whisper), "--format", "jsonl"]) == 0
    first = json.loads(capsys.readouterr().out)

    (whisper / "tokenizer.json").unlink()  # Whisper could not run again
    command = [sys.executable, "-m", "clinscribe", "flowsheet", path, "--speech-model", whisper, "--format", "jsonl"]
    second = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert second["transcript"] == first["transcript"] and "cough" in second["transcript"][0]["transcript"]
    [kept] = (tmp_path / "cache/heard").iterdir()
    assert b"cough" not in kept.read_bytes() + urlsafe_b64decode(kept.read_bytes())


@pytest.mark.parametrize("on_disk", [True, False])
def test_only_the_same_sound_and_settings_are_remembered(tmp_path, monkeypatch, on_disk):
    def memory(sound=b"one recording", model="tiny"):
        return Memory(io.BytesIO(sound), model, on_disk)

    monkeypatch.setenv("CLINSCRIBE_CACHE", str(tmp_path))
    words = [Cue("Pulse", None, (0.0, 0.5), 0.9)]
    memory().keep(["Braden"], words)
    assert memory().recall([]) == memory().recall(["Braden"]) == words
    assert not (memory().recall(["Waterlow"]) or memory(model="small").recall([]) or memory(b"another").recall([]))
    assert any(tmp_path.iterdir()) == on_disk


def test_old_words_are_deleted_and_none_are_kept_if_so_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("CLINSCRIBE_CACHE", str(tmp_path))
    Memory(io.BytesIO(b"last week"), "tiny", True).keep([], [Cue("Pulse")])
    os.utime(next((tmp_path / "heard").iterdir()), (0, 0))
    an_hour_later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: an_hour_later)
    monkeypatch.setenv("CLINSCRIBE_REMEMBER", "0")
    Memory(io.BytesIO(b"today"), "tiny", True).keep([], [Cue("Pulse")])
    assert not any((tmp_path / "heard").iterdir())
