"""Files with several sound and text tracks."""

from contextlib import ExitStack

import av
from av.stream import Disposition


def srt(cues):
    """Of (start, end, text), in whole seconds, with the text exactly as it is."""

    def stamp(time_s):
        return f"{time_s // 3600:02}:{time_s // 60 % 60:02}:{time_s % 60:02},000"

    return "".join(
        f"{number}\n{stamp(cue[0])} --> {stamp(cue[1])}\n{cue[2]}\n\n"
        for number, cue in enumerate(cues, 1)
    )


def mux(path, *tracks):
    """Each track is a file with one stream, and its tags. The tag "flag" sets a disposition."""
    with ExitStack() as stack, av.open(str(path), "w") as out:
        packets = []
        for file, tags in tracks:
            source = stack.enter_context(av.open(str(file)))
            stream = out.add_stream_from_template(source.streams[0])
            stream.metadata.update(tags)
            if "flag" in tags:
                stream.disposition = Disposition[tags["flag"]].value
            packets += [(packet, stream) for packet in source.demux() if packet.size]
        for packet, stream in sorted(packets, key=lambda pair: pair[0].pts * pair[0].time_base):
            packet.stream = stream
            out.mux(packet)
    return path
