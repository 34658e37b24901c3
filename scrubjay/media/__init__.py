"""Pictures, sound and subtitles from files and streams."""
