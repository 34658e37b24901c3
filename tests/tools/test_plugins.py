import json
import os
import subprocess
import sys

import cv2
from PIL import Image, ImageOps

from tests.footage import ROOT, SIZE, command, sign, write


def test_an_installed_package_adds_its_tool(tmp_path, home):
    site, example = tmp_path / "site", ROOT / "examples" / "scrubjay-qr"
    install = [
        "install",
        "--quiet",
        "--no-build-isolation",
        "--no-index",
        "--target",
        site,
        example,
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    code = Image.fromarray(cv2.QRCodeEncoder.create().encode("example.org/slides"))
    shown = ImageOps.pad(code.convert("RGB"), SIZE, Image.Resampling.NEAREST, "white")
    video = write(tmp_path / "v.mp4", [(2, sign("")), (2, shown)])
    env = os.environ | {"PYTHONPATH": str(site), "SCRUBJAY_WITHOUT": "ocr,embedding"}
    answer = json.loads(
        command("ask", video, "Where does the QR code link to?", "--json", env=env).stdout
    )
    assert answer["text"] == "example.org/slides"
    assert (answer["citations"][0]["track"], answer["citations"][0]["start_s"]) == ("qr", 2)

    (site / "scrubjay_qr.py").write_text("import absent")
    assert "without = ['qr']" in command("export", video, env=env).stderr
    assert (
        command("export", video, env=env | {"SCRUBJAY_WITHOUT": "qr,ocr,embedding"}).returncode == 0
    )
