from pathlib import Path

import pytest
import stlc


@pytest.fixture
def repository():
    return Path(__file__).parents[2]


@pytest.fixture
def session():
    session = stlc.Session()
    session.run("signal x, y: real\nsignal on: bool\nsignal gear: text")
    return session


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
