import cv2
import pytest


@pytest.fixture
def folder(tmp_path, portrait, monkeypatch):
    """The working directory, with three small frames and their tracks."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "frames").mkdir()
    for number in (1, 2, 3):
        cv2.imwrite(f"frames/{number}.png", portrait[0][::4, ::4])
    (tmp_path / "tracks.txt").write_text("".join(f"{n},a,5,4,86,120\n" for n in (1, 2, 3)))
    return tmp_path
