"""The host and the shader put a struct's fields, or an array's elements, at different offsets.

Each compiler sees one side, so both compile, and the kernel reads garbage. The usual causes are a
`vec3`, which takes 16 bytes in most GLSL and WGSL arrays and 12 on the host; an array of floats in
a `cbuffer` or under `std140`, whose elements are 16 bytes apart; and a field that was added on one
side only. [Layouts](../layouts.md) lists the packings and the host types that are known.

Two types are compared only where the host's data is seen to flow into the shader's buffer or block,
or where one header is compiled on both sides. The finding is an error where the sizes or the types
prove it. It is a warning where it rests on two fields having the same name.

It is silent for raw byte buffers, for fields that the kernel never names, and where either type is
not known whole.

## Bad

```glsl drift.comp
#version 430
layout(local_size_x = 64) in;
struct Balloon { vec3 position; };
layout(std430, binding = 0) buffer Sky { Balloon balloons[]; };

void main()
{
    balloons[gl_GlobalInvocationID.x].position.y += 0.1;
}
```

```cpp drift.cpp
struct Balloon { float x, y, z; };

void drift(GLuint sky, const Balloon* balloons)
{
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, sky);
    glNamedBufferData(sky, 1024 * sizeof(Balloon), balloons, GL_DYNAMIC_DRAW);
    glUseProgram(loadProgram("drift.comp"));
    glDispatchCompute(1024 / 64, 1, 1);
}
```

## Good

```cpp drift.cpp
struct Balloon { float x, y, z, padding; };

void drift(GLuint sky, const Balloon* balloons)
{
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, sky);
    glNamedBufferData(sky, 1024 * sizeof(Balloon), balloons, GL_DYNAMIC_DRAW);
    glUseProgram(loadProgram("drift.comp"));
    glDispatchCompute(1024 / 64, 1, 1);
}
```

## When to ignore it

Where the shader means to read the bytes as another type, or a build outside the project passes a
flag that changes the packing.
"""

from __future__ import annotations

from collections.abc import Sequence

from shaderlint.findings import Claim, Edit, Fix, Label
from shaderlint.languages.layouts import Layout, Struct, Vector
from shaderlint.link.interfaces.comparison import Mismatch, mismatch_in
from shaderlint.link.interfaces.facts import Shared
from shaderlint.link.interfaces.tables import cells, table, type_text
from shaderlint.source.place import Place

RULE = "layout-mismatch"


def check(ways: Sequence[Sequence[Shared]]) -> Claim | None:
    """Each way is one thing that may be bound, and all of them must be at fault."""
    claims = [next(filter(None, map(_claim, way)), None) for way in ways]
    return claims[0] if claims and all(claims) else None


def _claim(shared: Shared) -> Claim | None:
    found = None if shared.input.is_conditional else mismatch_in(shared)
    if found is None:
        return None
    content, first = shared.content, found.first
    own = _place_of(found.host)
    labels = [
        first.host_field
        and first.host_field.place
        and (first.host_field.place, "the host's field"),
        own
        and (content.place, "used here" if content.stride or content.is_same_text else "sent here"),
        *((place, "for this buffer") for place in content.via),
        (
            (first.field and first.field.place) or _place_of(found.shader) or shared.input.place,
            "the shader's",
        ),
    ]
    place = own or content.place
    related = {each[0]: each[1] for each in labels if each and not _overlap(each[0], place)}
    message, witness, help = _words(found, shared)
    return Claim(
        RULE,
        "error" if found.is_proved else "warning",
        place,
        message,
        witness,
        help,
        tuple(Label(*each) for each in related.items()),
        _fix(found, shared),
        table=_table(found, shared),
    )


def _overlap(one: Place, other: Place) -> bool:
    return one.path == other.path and one.start == other.start


def _place_of(layout: Layout | None) -> Place | None:
    return layout.shape.place if layout and isinstance(layout.shape, Struct) else None


def _host_name(found: Mismatch) -> str:
    shape = found.host.shape if found.host else None
    return (
        "the data"
        if not isinstance(shape, Struct | Vector) or getattr(shape, "name", "-") == ""
        else type_text(shape)
    )


def _words(found: Mismatch, shared: Shared) -> tuple[str, str, str]:
    kind, name, shader, host, field, other, _ = found.first
    buffer, own, gap = shared.input.name, _host_name(found), abs(shader - host)
    if kind == "stride":
        what = f"{own} is" if found.host else "the stride is"
        if found.host is None and not shared.content.stride:
            what = "the host's elements are"
            cure = f"follow each with {gap} bytes of padding, or make the array one of vectors"
        elif found.host is None:
            cure = f"make the stride {shader}"
        else:
            side = "the host's" if shader > host else "the shader's"
            cure = f"add the field that {side} type lacks, or {gap} bytes of padding at its end"
        return (
            f"{what} {host} bytes, but the elements of {buffer} are {shader} bytes apart",
            f"the host puts element 1 at byte {host}, and the shader reads it at byte {shader}",
            cure,
        )
    if kind == "size":
        return (
            f"{own} is {host} bytes, but {buffer} is {shader}",
            f"the API refuses fewer than {shader} bytes",
            f"add the fields that the host lacks, or {gap} bytes of padding",
        )
    if kind == "spacing":
        return (
            f"the parts of {name} are {host} bytes apart in {own}, but {shader} in the shader",
            f"the second starts {host} bytes after the first, and is read {shader} bytes after it",
            f"follow each with {gap} bytes of padding " + _side(shader, host),
        )
    if kind == "moved":
        return (
            f"{name} is at byte {host} of {own}, but at byte {shader} in the shader",
            f"the host writes it at byte {host}, and the shader reads byte {shader}",
            f"give both the same fields in the same order, or put {gap} bytes of padding "
            f"{_side(shader, host)}, before this field and any that have moved with it",
        )
    assert field is not None
    wanted = type_text(field.layout.shape)
    if kind == "type" and other and type_text(other.layout.shape) == wanted:
        return (
            f"{wanted} {name} is {field.layout.size} bytes in the shader, "
            f"but {other.layout.size} in {own}",
            f"the shader reads the bytes after byte {shader} too, whatever they hold",
            "use a 32-bit integer on the host",
        )
    if kind == "type":
        held = f"{type_text(other.layout.shape)} {other.name}".strip() if other else "another type"
        return (
            f"the shader reads {wanted} {name} where {own} has {held}",
            f"the bits at byte {shader} are copied, not converted",
            "give both the same fields, with the same types, in the same order",
        )
    if kind == "hole":
        return (
            f"the shader reads {name} from the padding in {own}",
            f"no field of the host's is at byte {shader}",
            f"put a {wanted} at byte {shader} on the host",
        )
    return (
        f"the shader reads {name} past the end of {own}",
        f"the host gives {host} bytes, and {name} is at byte {shader}",
        "add the fields, or the padding, that the host lacks",
    )


def _side(shader: int, host: int) -> str:
    return "on the host" if shader > host else "in the shader"


def _table(found: Mismatch, shared: Shared) -> tuple[str, ...]:
    first, shader, host = found.first, found.shader, found.host
    start = 0 if found.is_element else shared.content.offset
    sizes = [host.size if host else 0, shader.size]
    if first.kind == "stride":
        sizes = [first.host, first.shader]
    columns = [cells(host, sizes[0], start) if host else {}, cells(shader, sizes[1])]
    for column, end in zip(columns, (start + sizes[0], sizes[1]), strict=True):
        column.setdefault(end, "(next element)" if found.is_element else "(end)")
    heads = [f"host: {_host_name(found)}", f"shader: {type_text(shader.shape)}, {found.packing}"]
    return table([heads[0] if host else "host", heads[1]], columns, first.at)


def _fix(found: Mismatch, shared: Shared) -> Fix | None:
    """Unsafe, as the data that goes into the buffer may be short too."""
    literal, first = shared.content.literal, found.first
    if literal is None or first.kind != "stride" or first.shader * literal[1] % first.host:
        return None
    edit = Edit(literal[0], str(first.shader * literal[1] // first.host))
    return Fix(f"make the stride {first.shader}", (edit,), safe=False)
