"""The host's types for the blocks and the buffers that a dispatch's kernels use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shaderlint.evaluator.frames import Expr
from shaderlint.evaluator.layout import layout_of
from shaderlint.evaluator.types import UNKNOWN
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import Modelled, name_of
from shaderlint.kernels.declarations import Declaration, declaration_of
from shaderlint.kernels.inputs import blocks_of, implicit_register
from shaderlint.kernels.kernels import EntryKey
from shaderlint.languages.layouts import Layout
from shaderlint.link.interfaces.data import HostData, is_scalar
from shaderlint.link.interfaces.facts import Content, Interface, Ways
from shaderlint.link.interfaces.opengl import setters_at
from shaderlint.link.interfaces.scripts import shape_sent
from shaderlint.link.interfaces.sizes import Sizes
from shaderlint.link.linker import Linker
from shaderlint.link.links import Linking
from shaderlint.link.resources.extents import storage_of
from shaderlint.link.resources.handles import (
    Ref,
    Target,
    View,
    given,
    integer,
    pointee,
    targets,
)
from shaderlint.link.resources.settings import settings_at
from shaderlint.link.resources.tables import bound_to
from shaderlint.link.resources.uploads import Upload, contents_of, uploads_to
from shaderlint.link.sites import Site, calls_above
from shaderlint.source.place import Place
from shaderlint.symbolic.terms import Term
from shaderlint.syntax import ir

_NULLS = ("nullptr", "NULL", "0", "null")
_HAVE_STRUCTS = ("cpp", "csharp", "rust")


def interface_at(linker: Linker, site: Site, linking: Linking, counts: Sequence[Term]) -> Interface:
    ev = linker.making.ev
    keys = [link.key for link in linking.links if isinstance(link.key, EntryKey)]
    if site.api == "unity" or not keys:
        return Interface()
    reader, contents = _Reader(ev, site, counts), []
    for key in dict.fromkeys(keys):
        blocks = {
            name: declaration_of(ev.db, key, v) for name, v in blocks_of(ev.db, key, site.api)
        }
        uniforms = [each for each in blocks.values() if each and each.storage == "uniform"]
        for name, block in blocks.items():
            if block is None or block.layout is None:
                continue
            if site.api == "d3d11" and block.register is None:
                block = block._replace(register=implicit_register(ev.db, key, name))
            ev.effort.steps = 0
            assert block.layout is not None
            parts = [ways for ways in reader.parts(block, block.layout) if any(ways)]
            if not parts and site.api == "d3d12" and uniforms == [block]:
                parts += reader.root_constants(block, block.layout)
            contents += [(key, name, ways) for ways in parts]
    setters = setters_at(linker, site, linking) if site.api == "opengl" else ()
    return Interface(tuple(contents), tuple(dict.fromkeys(setters)))


class _Reader:
    def __init__(self, evaluator: Engine, site: Site, counts: Sequence[Term]) -> None:
        self._ev = evaluator
        self._site = site
        self._data = HostData(evaluator)
        self._sizes = Sizes(evaluator, self._data, site, counts)

    def parts(self, block: Declaration, layout: Layout) -> Iterator[Ways]:
        """Uploads to one offset replace each other, and those to another are judged apart."""
        ev, site = self._ev, self._site
        objects = self._bound(block)
        uploads = contents_of(ev, site, objects) if objects else uploads_to(ev, site, block)
        uploads = [each if each.data else _through_pointer(ev, each) for each in uploads]
        uploads = [each for each in uploads if not each.data or each.data.text not in _NULLS]
        if any(each.offset is None for each in uploads):
            # What fills a buffer starts where it does.
            makers = (made for each in objects for made in storage_of(ev, site, each))
            totals = {integer(ev, given(made, "bytes")) for made in makers}
            uploads = [
                u._replace(offset=0) if u.bytes and {u.bytes} == totals else u for u in uploads
            ]
        if block.storage == "buffer":
            # A kernel, or a copy, may fill a buffer that the host filled first.
            uploads = [each for each in uploads if each.data]
        copied = [(each.offset, tuple(self._copied(each, block, layout))) for each in uploads]
        is_typed = any(_is_typed(content) for _, way in copied for content in way)
        sizes = [tuple(self._sizes.of(each, layout, is_typed, bool(uploads))) for each in objects]
        for offset in dict.fromkeys(at for at, way in copied if way):
            yield tuple(dict.fromkeys(way for at, way in copied if at in (offset, None)))
        yield tuple(dict.fromkeys(sizes))

    def _bound(self, block: Declaration) -> list[Target]:
        ev, site = self._ev, self._site
        if site.api == "unreal" and (parameters := site.modelled.expr(site.launch.arguments)):
            return targets(ev, View(Ref(parameters, (block.name,))))
        return bound_to(ev, site, block) if block.storage != "push" else []

    def root_constants(self, block: Declaration, layout: Layout) -> Iterator[Ways]:
        """With no root signature in sight, for a kernel's only block."""
        ev = self._ev
        indices = set()

        def note(call: Modelled, keys: tuple[str, ...]) -> bool:
            indices.add(integer(ev, Ref(index)) if (index := call.expr("index")) else None)
            return True

        for setting in settings_at(ev, self._site, "constants", note):
            call, names = setting.modelled, {each.name.lower() for each in layout.fields}
            start, size = (integer(ev, given(call, key)) for key in ("to", "bytes"))
            upload = Upload(call, pointee(setting.value), start, size or None)
            for content in self._copied(upload, block, layout) if len(indices) == 1 else ():
                # Otherwise they may well be for a register that this kernel does not use.
                if sum(each.name.lower() in names for each in content.layouts[0].fields) > 1:
                    yield ((content._replace(is_whole=False, is_inferred=True),),)

    def _pushes_past(self, end: int) -> bool:
        """Constants stay on a command list, so another function may have pushed the rest."""
        ev = self._ev

        def is_past(call: Modelled, keys: tuple[str, ...]) -> bool:
            start = integer(ev, to) if (to := given(call, "to")) else 0
            return start is None or start >= end

        return bool(settings_at(ev, self._site, "constants", is_past, sought=True))

    def _copied(self, upload: Upload, block: Declaration, layout: Layout) -> Iterator[Content]:
        data, is_all = upload.data, True
        if data is None or upload.offset is None or upload.offset < 0:
            return
        if data.frame.unit.language in _HAVE_STRUCTS:
            layouts = self._data.copied(data)
        else:
            shape, is_all = shape_sent(self._ev, data) or (None, False)
            layouts = tuple(filter(None, [layout_of(shape, "c")]))
        if not layouts:
            return
        first, call = layouts[0], upload.call
        content = Content(_chosen_at(call.call, data), layouts, offset=upload.offset)
        if first.element and (not first.size or not is_scalar(first.element)):
            inner = tuple(each.element for each in layouts if each.element)
            if first.size or upload.bytes != first.element.size:
                yield content._replace(layouts=inner, is_repeated=True)
                return
            content, first = content._replace(layouts=inner), first.element  # a pointer to one
        must_fill = self._site.api == "godot" and block.storage == "push"
        size = upload.bytes or (None if given(call, "bytes") and not must_fill else first.size)
        end = upload.offset + (size or 0)
        is_whole = (
            is_all and size is not None and size <= max(each.size for each in content.layouts)
        )
        later = [each.offset for each in layout.fields if each.offset >= end][:2]
        if is_whole and end < layout.size and block.storage != "buffer" and not must_fill:
            rest = dict.fromkeys((end, *later, layout.size - 1))
            is_whole = not any(uploads_to(self._ev, self._site, block, at) for at in rest)
            is_whole &= not self._pushes_past(end)
        is_whole &= block.storage != "buffer"
        # WebGPU zeroes a buffer, so a part that is left out may be meant to stay so.
        is_short = self._site.api == "webgpu" and is_whole and bool(later)
        yield content._replace(
            size=size, is_whole=is_whole, must_fill=must_fill, is_inferred=is_short
        )


def _through_pointer(ev: Engine, mapping: Upload) -> Upload:
    """With the pointer to a mapped buffer, where the function gives that a type at once."""
    call = mapping.call.call
    if "Map" not in name_of(call):
        return mapping
    written = mapping.call.expr("mapped")
    pointer = pointee(written) if written else None
    if pointer and (ev.types.of(pointer).element or UNKNOWN).record:
        return mapping._replace(data=pointer, bytes=None)
    word = pointer.step.code.texts[pointer.node.last] if pointer else name_of(call)
    steps = [
        s for s in call.frame.flow.holding(word) if s.number >= call.step.number + bool(pointer)
    ]
    casts = (
        Expr(node, step, call.frame)
        for step in steps[:1]
        for node in step.code.node.walk()
        if isinstance(node, ir.Cast) and node.type.pointer
        if word in step.code.texts[node.operand.first : node.operand.last + 1]
        if not any(isinstance(each, ir.Binary) for each in node.operand.walk()) or not pointer
    )
    return mapping._replace(data=next(casts, None), bytes=None)


def _chosen_at(call: Expr, data: Expr) -> Place:
    """The call, on the way down to the API's, in the function that has the data."""
    calls = (each for each in (call, *calls_above(call.frame)) if each.frame is data.frame)
    return next(calls, call).place


def _is_typed(content: Content) -> bool:
    first = content.layouts[0]
    return not is_scalar(first) and bool(getattr(first.shape, "name", not first.element))
