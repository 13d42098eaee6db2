import os
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from derive.engine import cache
from derive.engine.cache import Cache, fingerprint

PATH = Path("answers.sqlite")


def fill(entries, version="1"):
    store = Cache(PATH, version)
    for key, text in entries.items():
        store.store(key, text)
    store.save()


def test_answers_are_kept_for_their_own_version_only():
    fill({"k": "proved μ"})
    fill({"k": "tested"}, version="2")
    assert Cache(PATH, "1").load(["k", "other"]) == {"k": "proved μ"}
    assert Cache(PATH, "3").load(["k"]) == {}


def test_the_version_follows_the_source(write):
    module = write("package/inner/rule.py", "x = 1")
    first = fingerprint(Path("package"))
    write("package/inner/__pycache__/rule.pyc", "compiled")
    assert fingerprint(Path("package")) == first
    module.write_text("x = 2")
    os.utime(module, ns=(1, 1))
    assert (second := fingerprint(Path("package"))) != first
    write("package/inner/results.toml", "")
    assert fingerprint(Path("package")) != second


def test_the_cache_lives_in_the_users_cache_folder(tmp_path):
    assert cache.default_path().parent == tmp_path / ".cache" / "derive"


def test_a_file_of_rubbish_is_replaced():
    PATH.write_bytes(b"not a database" * 500)
    assert Cache(PATH, "1").load(["k"]) == {}
    fill({"k": "proved"})
    assert Cache(PATH, "1").load(["k"]) == {"k": "proved"}


def test_a_changed_answer_is_not_believed():
    fill({"k": "tested"})
    PATH.write_bytes(PATH.read_bytes().replace(b"tested", b"proved"))
    assert Cache(PATH, "1").load(["k"]) == {}


@pytest.mark.parametrize("seed", range(4))
def test_random_damage_only_loses_answers(seed):
    entries = {f"key {n}": f"answer {n}" for n in range(200)}
    fill(entries)
    sound, rng = PATH.read_bytes(), random.Random(seed)
    for _ in range(25):
        damaged = bytearray(sound[: rng.choice([len(sound), rng.randrange(1, len(sound))])])
        for _ in range(rng.choice([1, 30, 300])):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        PATH.write_bytes(damaged)
        assert Cache(PATH, "1").load(entries).items() <= entries.items()
        fill({"new": "answer"})


def test_a_cache_that_cannot_be_made_is_done_without(write):
    store = Cache(write("file", "") / "folder" / "answers.sqlite")
    store.store("k", "proved")
    store.save()
    assert store.load(["k"]) == {}


def test_a_locked_cache_is_left_whole(monkeypatch):
    monkeypatch.setattr(cache, "SECONDS_FOR_A_LOCK", 0.01)
    fill({"old": "proved"})
    with closing(sqlite3.connect(PATH)) as other:
        other.execute("begin exclusive")
        fill({"new": "proved"})
    assert Cache(PATH, "1").load(["old", "new"]) == {"old": "proved"}


def test_runs_at_once_do_not_mix_their_answers():
    entries = {str(n): f"answer {n}" for n in range(40)}
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(fill, [dict([entry]) for entry in entries.items()]))
    found = Cache(PATH, "1").load(entries)
    assert found and found.items() <= entries.items()


def test_the_oldest_answers_make_room(monkeypatch):
    monkeypatch.setattr(cache, "MOST_ANSWERS", 3)
    fill(dict.fromkeys("abcde", "proved"))
    assert list(Cache(PATH, "1").load("abcde")) == ["c", "d", "e"]
