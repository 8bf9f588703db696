"""The host's data that fills a shader's block."""

from __future__ import annotations

from typing import NamedTuple

from shaderlint.evaluator.frames import Expr
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import BuiltIn, Modelled
from shaderlint.kernels.declarations import Declaration
from shaderlint.link.resources.extents import storage_of
from shaderlint.link.resources.handles import (
    Ref,
    Target,
    given,
    initial_data,
    integer,
    is_same,
    is_unset,
    pointee,
)
from shaderlint.link.resources.roots import root_index
from shaderlint.link.resources.settings import (
    changes,
    files_setting,
    objects_of,
    settings_at,
)
from shaderlint.link.resources.tables import bound_to
from shaderlint.link.sites import Site


class Upload(NamedTuple):
    """Bytes that a call copies to a block."""

    call: Modelled
    data: Expr | None
    """What the call's pointer points at. None for bytes that the host's code does not give."""
    offset: int | None
    """Where in the block they go."""
    bytes: int | None


def uploads_to(ev: Engine, site: Site, block: Declaration, at: int | None = None) -> list[Upload]:
    """The uploads that may be the last to have reached a block, or one byte of it."""
    if block.storage == "push":
        return _pushed(ev, site, None, at)
    if site.api == "d3d12" and block.storage == "uniform" and files_setting(ev, site, "constants"):
        if (index := root_index(ev, site, block, "Constants")) is not None:
            return _pushed(ev, site, index, at)
    if site.api == "sdl" and block.storage == "uniform":
        index = block.register[1] if block.register else block.binding
        return [] if index is None else _pushed(ev, site, index, at)
    return contents_of(ev, site, bound_to(ev, site, block), at)


def _upload(ev: Engine, call: Modelled, data: Expr, start: int | None = 0) -> Upload:
    to, size = given(call, "to"), given(call, "bytes")
    offset = integer(ev, to) if to else 0
    if size is None and data.frame.unit.language == "javascript" and call.expr("count") is None:
        size = Ref(data, ("byteLength",))
    return Upload(
        call,
        None if isinstance(data.node, BuiltIn) else pointee(data),
        None if offset is None or start is None else offset - start,
        integer(ev, size) or None,
    )


def _holds(upload: Upload, at: int | None) -> bool | None:
    if at is None or upload.offset is None:
        return at is None or None
    return at >= upload.offset and (upload.bytes is None or at < upload.offset + upload.bytes)


def _pushed(ev: Engine, site: Site, index: int | None, at: int | None) -> list[Upload]:
    def reaches(call: Modelled, keys: tuple[str, ...]) -> bool | None:
        data, slot = call.expr(call.row.sets["constants"][1]), call.expr(keys[0]) if keys else None
        own = integer(ev, Ref(slot)) if slot else None
        if data is None or (None not in (own, index) and own != index):
            return False
        return _holds(_upload(ev, call, data), at) and (own == index or None)

    settings = settings_at(ev, site, "constants", reaches)
    return [_upload(ev, each.modelled, each.value) for each in settings]


def contents_of(
    ev: Engine, site: Site, objects: list[Target], at: int | None = None
) -> list[Upload]:
    """The uploads to a buffer, with the data that it was made from."""
    starts = {_start(ev, each) for each in objects}
    start = starts.pop() if len(starts) == 1 else None
    found: dict[Modelled, Upload] = {}

    def reaches(call: Modelled, keys: tuple[str, ...]) -> bool | None:
        written, data = objects_of(ev, call, keys[0]), call.expr(call.row.sets["contents"][1])
        same = is_same(ev, objects, written)
        if same is False or data is None:
            return False
        own = _start(ev, written[0])
        found[call] = _upload(ev, call, data, None if own is None or start is None else start - own)
        if "storage" in call.row.sets and is_unset(ev, Ref(data)):
            return False
        return _holds(found[call], at) and same

    if not objects:
        return []
    calls, is_last = changes(ev, site, "contents", objects, reaches)
    uploads = [found[call] for call in calls]
    if any(each.data for each in uploads):
        # Mapping a buffer only stands for what is written through the pointer.
        uploads = [each for each in uploads if each.data or "of" not in each.call.row.make]
    for made in () if is_last else (c for each in objects for c in storage_of(ev, site, each)):
        if data := initial_data(ev, made):
            uploads.append(_upload(ev, made, data, start))
    return uploads


def _start(ev: Engine, target: Target) -> int | None:
    offsets = [integer(ev, each) for each in target.view.offsets]
    return None if None in offsets else sum(filter(None, offsets))
