"""Writes a video, its index, a stream and a thread with the Scrubjay that is installed.

Run it once for each released format, from that release's checkout: python make.py format-N
"""

import os
import shutil
import sys
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver

import scrubjay
from tests.footage import sign, soundtrack, write

folder = Path(sys.argv[1]).absolute()
folder.mkdir()
work = Path("/tmp/scrubjay-release")  # the stores record their videos' paths
work.mkdir()
settings = scrubjay.Settings(home=work / "home", without=["captioner"])
shots = [(2, sign("Room K14")), (3, sign("Room B27", "darkred"))]
video = write(work / "tour.mp4", shots, soundtrack(5, (0, "shop")), rate=2)
os.chdir(work)
scrubjay.index_video(video, settings=settings)
with scrubjay.watch(name="porch", realtime=False, settings=settings) as session:
    for time_s, text in enumerate(["Parcel code P771"] * 2 + [""] * 2):
        session.push(sign(text), time_s)
with SqliteSaver.from_conn_string(str(work / "threads.sqlite")) as saver:
    graph = scrubjay.build_graph(settings, checkpointer=saver)
    thread = {"configurable": {"thread_id": "1"}}
    graph.invoke({"video": "tour.mp4", "question": "Who will run the gift shop?"}, thread)
shutil.make_archive(str(folder / "stores"), "xztar", work)
shutil.rmtree(work)
