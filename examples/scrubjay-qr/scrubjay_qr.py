"""Reads the QR codes that a video shows."""

import re
from collections.abc import Iterator

import numpy as np

from scrubjay import Evidence, Feed, Inquiry, Record, Tool


class QrCodes(Tool):
    name = "qr"
    description = "Finds QR codes, and the links or text that they hold."

    def observe(self, feed: Feed) -> Iterator[Record]:
        import cv2  # here, since every command imports a plug-in

        detector = cv2.QRCodeDetector()
        for frame in feed.frames():
            content = detector.detectAndDecode(np.asarray(frame.image))[0]
            yield Record(frame.time_s, text=f"The QR code links to {content}" if content else "")

    def gather(self, inquiry: Inquiry) -> Iterator[Evidence]:
        if re.search(r"\bqr\b", inquiry.request, re.IGNORECASE):
            yield from map(Evidence.of, inquiry.view.records(self.track, inquiry.span))
