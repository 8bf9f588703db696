"""The findings on the structs and the uniforms that host and shader share."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from shaderlint.checks.applying import merged
from shaderlint.checks.guard import guarded
from shaderlint.findings import Analysis, Claim, Finding
from shaderlint.kernels.interface import entries_of
from shaderlint.kernels.kernels import EntryKey
from shaderlint.link.following import launch_at
from shaderlint.link.interfaces import headers, names, opengl, unity
from shaderlint.link.interfaces.facts import Misnamed, Setter, Unset
from shaderlint.link.interfaces.names import IsUnset
from shaderlint.link.launches import Launch, LaunchId
from shaderlint.queries import Database, query
from shaderlint.rules.dispatch import layout_mismatch, uniform_never_set
from shaderlint.rules.gate import admitted


@query
def setter_analysis(db: Database, path: str) -> Analysis:
    """Of a Unity script, which may set a property far from any dispatch."""
    return guarded(path, partial(_analyse, db, path))


def _analyse(db: Database, path: str) -> Analysis:
    findings = list(_of_setters(db, unity.setters_in(db, path), "unity", _misnamed_in(db, path)))
    return Analysis(merged(findings))


@query
def _misnamed_in(db: Database, path: str) -> tuple[Misnamed, ...]:
    def is_unset(key: EntryKey, name: str) -> bool:
        return unity.binders_if_unset(db, path, key, name) is not None

    setters = names.merged(unity.setters_in(db, path))
    return tuple(
        filter(None, (names.misnamed(db, each, setters, "unity", is_unset) for each in setters))
    )


def _of_setters(
    db: Database, setters: Sequence[Setter], api: str, misnamed: Sequence[Misnamed]
) -> Iterator[Finding]:
    for each in misnamed:
        yield admitted(uniform_never_set.of_name(each), each.setter.assumptions)
    for setter in names.merged(setters):
        if mistyped := names.mistyped(db, setter, api):
            yield admitted(uniform_never_set.of_type(mistyped), setter.assumptions)
    for setter in setters:
        every = [layout_mismatch.check(each) for each in names.shared_by(db, setter, api)]
        yield from (admitted(claim, setter.assumptions) for claim in every if claim and all(every))


def interface_findings(db: Database, wanted: LaunchId) -> Iterator[Finding]:
    launch = launch_at(db, wanted)
    pairings = [each for each in launch.pairings if isinstance(each.key, EntryKey)]
    setters = [opengl.by_name(db, each) for each in launch.interface.setters]
    is_unset = partial(opengl.is_unset, db, setters)
    every = (
        names.misnamed(db, each, setters, launch.api, is_unset) for each in names.merged(setters)
    )
    misnamed = list(filter(None, every))
    yield from _of_setters(db, setters, launch.api, misnamed)
    found = []
    for pairing in pairings:
        key = pairing.key
        assert isinstance(key, EntryKey)
        unset: Iterable[Unset] = ()
        if launch.api == "unity":
            unset = _unset_in_unity(db, launch, key)
        elif launch.api == "opengl" and not launch.unlinked:
            unset = _unset(db, launch, key, is_unset, misnamed)
        elif launch.api == "unreal":
            unset = _unset(db, launch, key, lambda _, name: names.is_unset_in_unreal(db, name), ())
        claims = [*map(uniform_never_set.of_dispatch, unset), *_mismatches(db, launch, key)]
        found.append([admitted(c, launch.assumptions + pairing.assumptions) for c in claims])
    # Of the kernels among which nothing seen chooses, it must hold for all.
    guessed = [{f.place for f in each} for each, p in zip(found, pairings, strict=True) if p.guess]
    for findings, pairing in zip(found, pairings, strict=True):
        yield from (f for f in findings if not pairing.guess or all(f.place in g for g in guessed))


def _mismatches(db: Database, launch: Launch, key: EntryKey) -> Iterator[Claim]:
    """The first for each input."""
    found: dict[str, Claim | None] = {}
    for name, ways in (each[1:] for each in launch.interface.contents if each[0] == key):
        shared = names.shared_inputs(db, key, name, launch.api)
        every = [list(map(shared, way)) for way in ways]
        found[name] = found.get(name) or layout_mismatch.check(every)
    return filter(None, found.values())


def header_findings(db: Database, root: str, apis: Collection[str]) -> Iterator[Finding]:
    """On the structs that a shader takes from a header which a host compiles too."""
    for shared in headers.shared_by(db, root, apis):
        if claim := layout_mismatch.check([[shared]]):
            yield admitted(claim)


def _unset(
    db: Database, launch: Launch, key: EntryKey, is_unset: IsUnset, misnamed: Sequence[Misnamed]
) -> Iterator[Unset]:
    entry = entries_of(db, key.source)[key.position].name
    for name, is_resource in names.needed_by(db, key, launch.api):
        if is_resource and launch.api == "opengl":
            is_missing = opengl.is_unbound(db, launch.call.path, key, name)
        else:
            is_missing = is_unset(key, name)
        place = names.place_of(db, key, name) if is_missing else None
        if place and not any((name, place) in each.unset + each.alike for each in misnamed):
            yield Unset(name, place, is_resource, entry, (launch.call, *launch.via)[-1])


def _unset_in_unity(db: Database, launch: Launch, key: EntryKey) -> Iterator[Unset]:
    call = launch.via[-1] if launch.via else launch.call
    entry = entries_of(db, key.source)[key.position].name
    for name, is_resource in names.needed_by(db, key, "unity"):
        others = unity.binders_if_unset(db, call.path, key, name)
        place = None if others is None else names.place_of(db, key, name)
        if others is None or place is None:
            continue
        misnamed = (each for path in unity.setting_files(db) for each in _misnamed_in(db, path))
        if not any((name, place) in each.unset + each.alike for each in misnamed):
            yield Unset(name, place, is_resource, entry, call, tuple(s.call for s in others))
