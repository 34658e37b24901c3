import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.addresses import shown, split


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("rtsp://admin:1234/ab@host", "rtsp://host"),
        ("rtsp://admin:1234/@host/live", "rtsp://host/live"),
        ("rtsp://jo.doe:1234/ab@cam.test/live", "rtsp://cam.test/live"),
        ("rtsp://admin:p@ss/word@host:554/live", "rtsp://host:554/live"),
        ("rtsp://admin:pw@10.0.0.9/live@main", "rtsp://10.0.0.9/live@main"),
        ("rtsp://cam.test:554/live@main", "rtsp://cam.test:554/live@main"),
        ("rtsp://cam:554/live?password=a@b", "rtsp://cam:554/live"),
        ("rtsp://a:1/b@[::1]:554/live", "rtsp://[::1]:554/live"),
        ("http://admin:1234/ab@host/video", "http://host/video"),
        ("http://admin:1234#ab@host/video", "http://host/video"),
        ("https://me@mail.test:pw@host.test/a@b.mp4?token=1", "https://host.test/a@b.mp4"),
        ("https://host/@user/video", "https://host/@user/video"),
        ("https://nas:8443/@user/video", "https://nas:8443/@user/video"),
        ("https://nas:8443/a@b.mp4", "https://nas:8443/a@b.mp4"),
        ("https://host.test:8443/me@mail.test/a", "https://host.test:8443/me@mail.test/a"),
        ("s3://bucket/a@b.mp4", "s3://bucket/a@b.mp4"),
        ("s3://bucket/12:30@b.test/a.mp4", "s3://bucket/12:30@b.test/a.mp4"),
        ("s3://key:12/cd@bucket/me@mail.test/a.mp4", "s3://bucket/me@mail.test/a.mp4"),
        ("abfs://box@account.test/a.mp4", "abfs://box@account.test/a.mp4"),
        ("videos/a@b.mp4", "videos/a@b.mp4"),
    ],
)
def test_an_address_is_shown_whole_but_for_its_secrets(address, expected):
    assert shown(address) == expected


@given(
    st.sampled_from(["rtsp", "rtmps", "http"]),
    st.text("ab@:/#?%! 1", max_size=10),
    st.sampled_from(["camera.test:554/live", "10.0.0.9", "[::1]:80/a?b=c"]),
)
def test_any_password_is_split_off_and_survives_escaping(scheme, password, place):
    password += "!"
    parts = split(f"{scheme}://admin:{password}@{place}")
    assert parts == (scheme, f"admin:{password}", place)
    assert split(parts.escaped).place == place
