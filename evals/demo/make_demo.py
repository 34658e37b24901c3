"""Makes demo.mp4: slides, photographs and synthetic narration.

    pip install piper-tts scikit-image av huggingface-hub
    python evals/demo/make_demo.py

The photographs ship with scikit-image: the astronaut and the deep field are NASA's and the rocket
is SpaceX's, all in the public domain; the cat (Stefan van der Walt) and the coffee (Rachel
Michetti) are CC0. The voice is Piper's LJSpeech, trained on public-domain recordings.
"""

from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw, ImageFont, ImageOps
from piper import PiperVoice, SynthesisConfig
from skimage import data

SIZE = (854, 480)
RATE = 10
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"

# Seconds, a photograph's name or a slide's lines, and what is said.
SCENES = [
    (5, ["Harbour Museum", "Spring update", "Doors open at 9:30"], "Welcome to the spring update."),
    (6, "astronaut", "Our new gallery opens in Copenhagen next April."),
    (6, "chelsea", "The gift shop will be run by Patricia."),
    (4, ["Repairs", "Ticket machine", "Fault code K7315"], ""),
    (4, ["Repairs", "Goods lift", "Fault code K2208"], ""),
    (6, "coffee", "The roof garden is closed because of high winds."),
    (1, "hubble_deep_field", ""),
    (6, "rocket", "A family ticket costs twelve euros."),
    (4, ["Thank you", "Questions to the front desk"], "Thank you for listening."),
]


def slide(lines: list[str]) -> Image.Image:
    image = Image.new("RGB", SIZE, "#f6f3ea")
    draw = ImageDraw.Draw(image)
    draw.text((70, 70), lines[0], "#1d3f6e", ImageFont.load_default(60))
    for row, line in enumerate(lines[1:]):
        draw.text((70, 210 + 70 * row), line, "#222222", ImageFont.load_default(40))
    return image


def picture(content: str | list[str]) -> Image.Image:
    if isinstance(content, list):
        return slide(content)
    return ImageOps.pad(Image.fromarray(getattr(data, content)()), SIZE)


def main() -> None:
    hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
    voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", VOICE))
    sample_rate = voice.config.sample_rate
    sound = np.zeros(sum(seconds for seconds, *_ in SCENES) * sample_rate, np.float32)
    with av.open(
        str(Path(__file__).with_name("demo.mp4")), "w", options={"movflags": "faststart"}
    ) as file:
        video = file.add_stream("libx264", RATE, {"crf": "24", "g": "50"})
        video.width, video.height = SIZE
        audio = file.add_stream("aac", sample_rate, layout="mono")
        audio.bit_rate = 48_000
        start_s = 0
        for seconds, content, words in SCENES:
            image = picture(content)
            for _ in range(seconds * RATE):
                file.mux(video.encode(av.VideoFrame.from_image(image)))
            for chunk in voice.synthesize(words, SynthesisConfig(length_scale=1.1)):
                at = round((start_s + 0.7) * sample_rate)
                sound[at : at + len(chunk.audio_float_array)] = 0.7 * chunk.audio_float_array
            start_s += seconds
        frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
        frame.sample_rate = sample_rate
        for packets in (audio.encode(frame), audio.encode(), video.encode()):
            file.mux(packets)


if __name__ == "__main__":
    main()
