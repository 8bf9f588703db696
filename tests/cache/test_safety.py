"""A cache in any state, and a run that is cut short, do no harm."""

import io
import marshal
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import namedtuple
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from shaderlint.cli import progress
from shaderlint.cli.app import run
from shaderlint.findings import Analysis, Label
from shaderlint.incremental import plain, records, saved, shelf, stamps
from shaderlint.queries import Database
from shaderlint.source.cache_folder import DATABASE_NAME
from shaderlint.source.place import Place
from tests.cli.samples import ROUNDED_DOWN, lone_kernel, unity

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for variable in ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path / "cache"))
    return tmp_path / "cache" / "shaderlint"


def in_cache(folder, statement):
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as sql, sql:
        return sql.execute(statement).fetchall()


@pytest.fixture
def command(project, capsys, monkeypatch):
    """Returns the status and the output."""
    monkeypatch.setattr(stamps, "now", lambda: time.time_ns() + 10**10)

    def invoke(*arguments):
        return run(list(arguments)), tuple(capsys.readouterr())

    return invoke


@pytest.mark.parametrize(
    "change",
    [
        {"lone.hlsl": lone_kernel(64)},
        {"deep/er/new.hlsl": lone_kernel(4096)},
        {"deep/size.table": "#define SIZE 4096\n\n"},
        {"../outside/missing.h": "#undef SIZE\n#define SIZE 4096\n"},
        {"deep/.gitignore": "*.hlsl\n"},
        {".git/info/exclude": "lone.hlsl\n"},
        {"pyproject.toml": '[tool.shaderlint]\nignore = ["SL2"]\n'},
        {"../shaderlint.toml": 'ignore = ["SL2"]\n'},
        {"deep/pyproject.toml": '[tool.shaderlint]\ndefines.EXTRA = "4000"\n'},
        {"shaderlint-baseline.json": "{"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_whatever_lies_behind_a_saved_answer_changes_it(project, command, change):
    includes = '#include "size.table"\n#include "../../outside/missing.h"\n'
    default = "#ifndef EXTRA\n#define EXTRA 0\n#endif\n"
    project({"lone.hlsl": lone_kernel(2048), "deep/size.table": "#define SIZE 64\n"})
    project({"deep/a.hlsl": includes + default + lone_kernel("SIZE + EXTRA"), "deep/er/x": ""})
    project({"deep/.gitignore": "", "deep/pyproject.toml": "", "pyproject.toml": ""})
    project({"torn.c": "<<<<<<< a\n=======\n>>>>>>> b\n"})
    first = command()
    assert command() == first
    project(change)
    assert command() == command("--no-cache") != first


def test_an_untouched_project_is_answered_without_its_records(project, command, monkeypatch):
    project(unity(8, ROUNDED_DOWN))
    first = command()
    with monkeypatch.context() as patch:
        patch.delattr(saved.Saved, "load_records")
        assert command() == first
    assert "truncating-division" in first[1][0]
    assert command("--diff", "--unsafe-fixes") == command("--diff", "--unsafe-fixes", "--no-cache")


def test_a_run_that_the_cache_answers_imports_no_analysis(project, command, folder):
    project(unity())
    assert command()[0] == 0
    script = (
        "import sys, time; from shaderlint.incremental import stamps;"
        "stamps.now = lambda: time.time_ns() + 10**10;"
        "from shaderlint.cli.app import run; run([]); print(*sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "1 linked" in output
    stages = {name.split(".")[1] for name in output.split() if name.startswith("shaderlint.")}
    assert stages.isdisjoint({"syntax", "languages", "evaluator", "kernels", "flow", "link"})


def test_a_second_write_within_one_tick_of_the_clock_is_seen(project, monkeypatch):
    moment = stamps.now()
    status = SimpleNamespace(st_ctime_ns=moment, st_mtime_ns=moment, st_size=1, st_ino=1)
    stamps.code_stamp()
    monkeypatch.setattr(stamps, "now", lambda: moment)
    monkeypatch.setattr(stamps, "os", SimpleNamespace(stat=lambda path: status))
    assert not project({"a.hlsl": lone_kernel(1024)}).lint(cache=True).failed
    assert project({"a.hlsl": lone_kernel(2048)}).lint(cache=True).failed


def test_a_file_that_is_written_during_a_run_is_not_vouched_for(project, command, monkeypatch):
    from shaderlint.checks import kernels

    def analyse_then_write(db, root, original=kernels._analyse):
        found = original(db, root)
        project({"a.hlsl": lone_kernel(64)})
        return found

    project({"a.hlsl": lone_kernel(2048)})
    with monkeypatch.context() as patch:
        patch.setattr(kernels, "_analyse", analyse_then_write)
        assert project.lint(cache=True).failed
    assert not project.lint(cache=True).failed


def flip_bytes(data):
    chance, damaged = random.Random(len(data)), bytearray(data)
    for at in chance.sample(range(len(data)), 200):
        damaged[at] ^= 0x55
    return damaged


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"not a database" * 100,
        lambda data: data.replace(b"digest INTEGER", b"dig\xffst INTEGER"),
        lambda data: data.replace(b"truncating-division", b"truncating-divisioN"),
        flip_bytes,
    ],
)
def test_a_damaged_cache_is_ignored_and_replaced(project, command, folder, monkeypatch, damage):
    project(unity(x=ROUNDED_DOWN))
    expected, file = command(), folder / DATABASE_NAME
    file.write_bytes(damage(file.read_bytes()))
    assert command() == command() == expected
    monkeypatch.setattr("shaderlint.checks.hosts._analyse", None)
    assert command() == expected


def test_results_that_another_run_removed_are_made_again(project, command, folder):
    project(unity(x=ROUNDED_DOWN))
    command()
    in_cache(folder, "DELETE FROM blobs WHERE digest NOT IN (SELECT head FROM projects)")
    project(unity(size=16))
    assert command() == command() == command("--no-cache")


def test_a_cache_that_another_run_holds_is_left_alone(project, command, folder, monkeypatch):
    monkeypatch.setattr("shaderlint.source.cache_folder._MOST_SECONDS_WAITED", 0)
    project({"a.hlsl": lone_kernel(2048)})
    expected = command()
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert command() == expected
    assert len(in_cache(folder, "SELECT * FROM projects")) == 1


def test_of_two_runs_at_once_the_first_to_end_saves(folder):
    first, second = shelf.Shelf("project"), shelf.Shelf("project")
    first.save(b"first", {}, None)
    second.save(b"second", {}, None)
    assert in_cache(folder, "SELECT data FROM blobs") == [(b"first",)]


def test_other_code_does_not_read_the_results(project, command, monkeypatch):
    project({"a.hlsl": lone_kernel(2048)})
    with monkeypatch.context() as patch:
        patch.setattr("shaderlint.checks.kernels._analyse", lambda db, root: Analysis())
        assert command()[0] == 0
    assert command()[0] == 0
    monkeypatch.setattr(saved, "code_stamp", lambda: "another version")
    assert command()[0] == 1


def test_old_projects_make_room(folder, monkeypatch):
    monkeypatch.setattr(shelf, "MOST_PROJECTS", 3)
    for number in range(5):
        shelf.Shelf(number).save(b"%d" % number, {}, None)
    assert in_cache(folder, "SELECT data FROM blobs ORDER BY data") == [(b"2",), (b"3",), (b"4",)]


def test_every_query_that_looks_at_the_disk_is_listed_as_an_input(project, monkeypatch):
    """Any other would be answered from the cache, whatever became of the file."""
    shutil.copytree(Path(__file__).parents[2] / "examples", project.root / "examples")
    project(unity() | {"a.hlsl": '#include "absent.h"\n' + lone_kernel(64)})
    running, lookers = [None], set()

    def compute(db, memo, original=Database._compute):
        running.append(memo.key[0])
        try:
            original(db, memo)
        finally:
            running.pop()

    def watched(look):
        def spy(path, *rest, **named):
            if isinstance(path, str) and path.startswith(project_root):
                lookers.add(running[-1])
            return look(path, *rest, **named)

        return spy

    project_root = project.path("")
    monkeypatch.setattr(Database, "_compute", compute)
    for name in "stat", "scandir", "listdir":
        monkeypatch.setattr(os, name, watched(getattr(os, name)))
    project.lint()
    assert len(lookers) > 3
    assert lookers <= {None, *records.INPUTS}


@posix_only
def test_a_folder_that_others_can_write_is_not_used(project, command, folder):
    project({"a.hlsl": lone_kernel(2048)})
    expected = command()
    folder.chmod(0o777)
    assert command() == expected


def test_a_cache_that_cannot_be_written_is_no_error(project, command, folder):
    folder.parent.write_text("a file is in the way")
    project({"a.hlsl": lone_kernel(2048)})
    assert command() == command() == command("--no-cache")


def test_no_cache_saves_no_results(project, command, folder):
    project({"a.hlsl": lone_kernel(2048)})
    assert command("--no-cache")[0] == 1
    assert not (folder / DATABASE_NAME).exists() or in_cache(folder, "SELECT * FROM blobs") == []


def test_plain_data_comes_back_as_it_was_and_nothing_else_is_stored():
    value = ({"a": [1, (None, 2.5)], ("b",): frozenset("xy")}, Label(Place("p", 1, 2), "\udc80"))
    again = plain.Codec().decode(plain.Codec().encode(value))
    assert (again, type(again[1].place), type(again[0]["a"])) == (value, Place, list)
    assert plain.Codec().encode((1, [print])) is None
    assert plain.Codec().encode(namedtuple("Foreign", "a")(1)) is None
    places = [Place("p", n, n) for n in range(50)]
    assert plain.Codec().encode(frozenset(places)) == plain.Codec().encode(
        frozenset(reversed(places))
    )


@pytest.mark.parametrize("address", ["findings.NamedTuple", "queries.Database", "limits.sys"])
def test_only_the_packages_own_tuples_are_rebuilt(address):
    with pytest.raises((TypeError, ValueError)):
        plain.Codec().decode(marshal.dumps([address, 1]))


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal_and_is_wiped(project, monkeypatch, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    project({"a.hlsl": lone_kernel(64)})
    run([])
    line = "Checking: 1 of 1 steps"
    assert stream.getvalue() == (f"\r{line}\r\r{' ' * len(line)}\r" if is_terminal else "")


@posix_only
@pytest.mark.parametrize(("kill", "how"), [("killpg", "SIGINT"), ("kill", "SIGKILL")])
def test_ctrl_c_or_a_kill_ends_the_workers_too(project, kill, how):
    script = (
        "import os, signal, sys\n"
        "from shaderlint.__main__ import main\n"
        "from shaderlint.incremental.schedule import Schedule\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"Schedule._tick = lambda self, part: os.{kill}(os.getpid(), signal.{how})\n"
        "sys.exit(main())"
    )
    project({f"{number}.hlsl": lone_kernel(64) for number in range(8)})
    # The pipes close only when the last worker has gone.
    done = subprocess.run(
        [sys.executable, "-c", script, "-j2"],
        capture_output=True,
        start_new_session=True,
        timeout=600,
    )
    if how == "SIGINT":
        assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")
    else:
        assert done.returncode == -9


@pytest.mark.parametrize("appears", [True, False])
def test_a_header_that_comes_or_goes_during_a_run_is_seen_by_the_next(
    project, folder, capsys, monkeypatch, appears
):
    from shaderlint.checks import kernels

    def toggle():
        header = project.root / "build/gen/size.h"
        header.unlink() if header.exists() else header.write_text("#define SIZE 2048\n")

    def analyse_then_toggle(db, root, original=kernels._analyse):
        found = original(db, root)
        toggle()
        return found

    def status():
        while not stamps.settled_stamp("build/gen", stamps.now()):
            time.sleep(0.05)
        return run([])

    project(
        {".gitignore": "build/\n", "a.hlsl": '#include "build/gen/size.h"\n' + lone_kernel("SIZE")}
    )
    project({"build/gen/other" if appears else "build/gen/size.h": "#define SIZE 2048\n"})
    with monkeypatch.context() as patch:
        patch.setattr(kernels, "_analyse", analyse_then_toggle)
        assert status() == int(not appears)
    assert status() == int(appears)


@pytest.mark.parametrize(
    "setting",
    [
        'include-roots = { "/Gen" = "build/gen" }',
        '[[overrides]]\npaths = ["*"]\ninclude-paths = ["build/gen"]',
    ],
)
def test_a_missing_include_folder_is_watched(project, command, setting):
    project({".gitignore": "build/\n", "build/x": "", "shaderlint.toml": setting})
    project({"a.hlsl": lone_kernel(64)})
    assert "no such folder" in command()[1][1]
    (project.root / "build/gen").mkdir()
    assert command()[1][1] == ""


def test_renames_do_not_make_the_results_grow(project, command, folder):
    sizes = []
    for turn in range(10, 22):
        for old in project.root.glob("*.hlsl"):
            old.unlink()
        project({f"{turn}.hlsl": lone_kernel(64)}).lint(cache=True)
        sizes.append(in_cache(folder, "SELECT sum(length(data)) FROM blobs")[0][0])
    assert sizes[-1] < 1.1 * sizes[2]
