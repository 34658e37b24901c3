"""The OCR role on EasyOCR."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL.Image import Image

from scrubjay.extras import require
from scrubjay.models.runtime import Runtime
from scrubjay.records import Floats


class EasySpotter:
    def __init__(self, languages: Sequence[str], folder: Path, runtime: Runtime) -> None:
        self._runtime = runtime
        self._reader = require("easyocr", "easyocr").Reader(
            list(languages), gpu=runtime.device.type != "cpu" and str(runtime.device),
            model_storage_directory=str(folder), user_network_directory=str(folder), verbose=False,
        )  # fmt: skip

    def find(self, image: Image, scale: float) -> list[Floats]:
        with self._runtime.running():
            [level], [slanted] = self._reader.detect(np.asarray(image), mag_ratio=scale, min_size=8)
        corners = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, x1, y0, y1 in level]
        return [np.array(line, np.float32).clip(0, image.size) for line in (*corners, *slanted)]

    def read(self, image: Image, lines: Sequence[Floats]) -> list[tuple[str, float]]:
        grey, found = np.asarray(image.convert("L")), []
        for corners in lines:  # one at a time, since it sorts what it is given
            with self._runtime.running():
                read = self._reader.recognize(grey, [], [corners.tolist()])
            found.append((read[0][1].strip(), float(read[0][2])) if read else ("", 0.0))
        return found
