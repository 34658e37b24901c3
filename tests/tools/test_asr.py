import av
import numpy as np
import pytest

import scrubjay
from scrubjay.text import terms
from tests.footage import RATE, ROOT, sign, soundtrack, spans, write

SRT = "1\n00:00:01,000 --> 00:00:03,000\n{}\n"


def test_sentences_and_words_have_their_true_times_across_a_long_silence(tmp_path):
    audio = write(
        tmp_path / "a.m4a", sound=soundtrack(400, (3, "gallery"), (178, "garden"), (390, "ticket"))
    )
    first, second, third = scrubjay.export(audio)
    assert terms(first.text) == terms("Our new gallery opens in Copenhagen next April")
    assert terms(second.text)[:2] + terms(second.text)[-2:] == ["the", "roof", "high", "winds"]
    assert [r.start_s for r in (first, second, third)] == pytest.approx(
        [3.2, 178.2, 390.2], abs=0.4
    )
    assert 4.3 < next(w.start_s for w in first.words if "Copenhagen" in w.text) < 5.3
    assert first.data["language"] == "en"


def test_a_very_quiet_voice_after_a_loud_one_is_heard(tmp_path):
    samples = soundtrack(14, (0, "gallery")) + 0.005 * soundtrack(14, (8, "shop"))
    records = scrubjay.export(write(tmp_path / "a.mkv", sound=samples, audio_codec="flac"))
    assert "gift shop" in records[-1].text


def test_silence_and_music_give_no_words(tmp_path):
    time_s = np.arange(12 * RATE) / RATE
    tune = 0.3 * np.sin(2 * np.pi * time_s * 220 * 2 ** (np.floor(3 * time_s) * 5 % 12 / 12))
    samples = np.concatenate([np.zeros(5 * RATE), tune * np.exp(-4 * (time_s % (1 / 3)))])
    assert scrubjay.export(write(tmp_path / "a.m4a", sound=samples.astype(np.float32))) == []


def test_a_change_of_language_is_followed(tmp_path):
    with av.open(str(ROOT / "tests" / "tools" / "spanish.ogg")) as file:
        resampler = av.AudioResampler("flt", "mono", RATE)
        spanish = [
            out.to_ndarray()[0] for f in file.decode(audio=0) for out in resampler.resample(f)
        ]
    samples = np.concatenate(
        [soundtrack(11, (0, "gallery"), (5, "garden")), *spanish, soundtrack(6, (1, "ticket"))]
    )
    records = scrubjay.export(write(tmp_path / "a.m4a", sound=samples))
    assert [records[i].data["language"] for i in (0, 1, 2, -1)] == ["en", "en", "es", "en"]
    assert "Buenos días a todos" in " ".join(record.text for record in records)


def test_hints_spell_names(tmp_path):
    audio = write(tmp_path / "a.m4a", sound=soundtrack(5, (0, "shop")))
    assert "Patricia" in scrubjay.export(audio)[0].text
    hinted = scrubjay.Settings(hints="Patrisha Okoro, Harbour Museum")
    assert "Patrisha" in scrubjay.export(audio, settings=hinted)[0].text


def test_subtitles_added_edited_or_removed_later_are_followed(tmp_path):
    video = write(tmp_path / "talk.mp4", [(5, sign("Hi"))], soundtrack(5, (0, "ticket")))
    heard = spans(scrubjay.export(video))
    for line in ("The first draft.", "The other draft."):
        (tmp_path / "talk.en.srt").write_text(SRT.format(line))
        assert scrubjay.index_video(video).worked == ["speech"]
        assert spans(scrubjay.export(video)) == [(1, 3, line)]
    (tmp_path / "talk.en.srt").unlink()
    assert spans(scrubjay.export(video)) == heard


def test_embedded_subtitles_are_used_with_their_speakers(tmp_path):
    (tmp_path / "cues.ass").write_text(
        "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
        "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
        "Dialogue: 0,0:00:01.00,0:00:03.00,Default,Ada,0,0,0,,{\\b1}Mind the gap, please.\n"
    )
    plain = write(tmp_path / "plain.mkv", [(4, sign("Hi"))])
    with (
        av.open(str(plain)) as a,
        av.open(str(tmp_path / "cues.ass")) as b,
        av.open(str(tmp_path / "v.mkv"), "w") as out,
    ):
        streams = [out.add_stream_from_template(source.streams[0]) for source in (a, b)]
        for source, stream in zip((a, b), streams, strict=True):
            for packet in (packet for packet in source.demux() if packet.size):
                packet.stream = stream
                out.mux(packet)
    assert spans(scrubjay.export(tmp_path / "v.mkv")) == [(1, 3, "Ada: Mind the gap, please.")]
