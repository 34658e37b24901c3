"""Finding and reading lines of text with RapidOCR."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL.Image import Image
from rapidocr import ModelType, OCRVersion, RapidOCR
from rapidocr.utils.process_img import get_rotate_crop_image

from scrubjay.errors import ModelError
from scrubjay.models.onnx import open_session
from scrubjay.records import Floats

STRIDE = 32  # the detector's sides must be multiples of this
LINE_HEIGHT = 48


class RapidSpotter:
    """`name` is "rapidocr", "rapidocr:SCRIPT", or the path of a recognition model in ONNX."""

    def __init__(self, name: str, cache: Path, threads: int) -> None:
        params: dict[str, Any] = {
            "Global.log_level": "error",
            "Rec.rec_img_shape": [3, LINE_HEIGHT, LINE_HEIGHT],  # no padding for short lines
            "Rec.rec_batch_num": 1,
        }
        self._detector = RapidOCR(params=params)._load_det_model()
        self._reader = RapidOCR(params=params | _recogniser(name, cache))
        for model in (self._detector, self._reader._load_rec_model()):
            model.session.session = open_session(model.session.session._model_path, threads)

    def find(self, image: Image, scale: float) -> list[Floats]:
        size = [max(STRIDE, round(side * scale / STRIDE) * STRIDE) for side in image.size]
        how = cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR
        small = cv2.resize(np.asarray(image), size, interpolation=how)
        # RapidOCR's own preparation works in double precision and takes a third of the time.
        blob = cv2.dnn.blobFromImage(small, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        lines, _ = self._detector.postprocess_op(self._detector.session(blob), image.size[::-1])
        return [np.asarray(corners, np.float32) for corners in lines]

    def read(self, image: Image, lines: Sequence[Floats]) -> list[tuple[str, float]]:
        if not lines:
            return []
        pixels = cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)
        crops = [get_rotate_crop_image(pixels, corners.copy()) for corners in lines]
        result = self._reader.recognize_txt(crops)
        return [(t.strip(), float(s)) for t, s in zip(result.txts, result.scores, strict=True)]


def _recogniser(name: str, cache: Path) -> dict[str, Any]:
    engine, _, script = name.partition(":")
    if name == "rapidocr":
        return {}
    if engine == "rapidocr":
        return {
            "Global.model_root_dir": str(cache / "rapidocr"),
            "Rec.lang_type": script,
            "Rec.ocr_version": OCRVersion.PPOCRV5,
            "Rec.model_type": ModelType.MOBILE,
        }
    if not Path(name).is_file():
        raise ModelError(
            f"There is no OCR model {name!r}. Set ocr_model to 'rapidocr', to a script such as "
            "'rapidocr:cyrillic', or to the path of an ONNX recognition model."
        )
    return {"Rec.model_path": name}
