"""A uniform or a resource never gets the value that the host has for it.

A name or a location is only text or a number, so a rename on one side compiles. The API ignores
the call, and the kernel reads zero. The rule is for Unity, OpenGL and Unreal, and reports:

- The host sets a name or a location that the shader does not declare. The finding suggests a
  uniform of that type which nothing sets, or one whose name differs only in case, in underscores or
  by a letter. With none to suggest, it is an opt-in note unless name and shader are both sure.
- The call is of the wrong type, such as `glUniform1i` for a `uint`.
- The kernel uses a buffer or a texture that nothing binds for it, or its guard or its index reads
  a value that nothing sets.

It is silent where anything unseen may set the name: a name put together at run time, reflection,
a global, or code with no source that is handed the shader.

## Bad

```hlsl Assets/Resources/Fade.compute
#pragma kernel Fade
RWStructuredBuffer<float> _Levels;
uint _count;

[numthreads(64, 1, 1)]
void Fade(uint3 id : SV_DispatchThreadID)
{
    if (id.x < _count) _Levels[id.x] *= 0.9;
}
```

```csharp Assets/Fader.cs
using UnityEngine;

public class Fader
{
    public void Fade(ComputeBuffer levels)
    {
        var shader = Resources.Load<ComputeShader>("Fade");
        shader.SetBuffer(0, "_Levels", levels);
        shader.SetInt("_Count", levels.count);
        shader.Dispatch(0, (levels.count + 63) / 64, 1, 1);
    }
}
```

## Good

```csharp Assets/Fader.cs
using UnityEngine;

public class Fader
{
    public void Fade(ComputeBuffer levels)
    {
        var shader = Resources.Load<ComputeShader>("Fade");
        shader.SetBuffer(0, "_Levels", levels);
        shader.SetInt("_count", levels.count);
        shader.Dispatch(0, (levels.count + 63) / 64, 1, 1);
    }
}
```

## When to ignore it

Where a plug-in whose source is not in the project sets the value as a global, or where zero is the
value that is meant.
"""

from __future__ import annotations

from difflib import SequenceMatcher

from shaderlint.findings import Claim, Edit, Fix, Label, Level
from shaderlint.link.interfaces.facts import Misnamed, Mistyped, Unset
from shaderlint.link.interfaces.names import letters_of
from shaderlint.link.interfaces.tables import type_text
from shaderlint.source.paths import name_of
from shaderlint.source.place import Place

RULE = "uniform-never-set"
_ALIKE = 0.6


def of_name(found: Misnamed) -> Claim:
    setter, shader = found.setter, name_of(found.shader)
    name = setter.name
    twins = [each for each in found.alike if letters_of(each[0]) == letters_of(name)]
    meant = max(found.alike or found.unset, key=lambda each: _likeness(name, each[0]), default=None)
    called = (Label(setter.call, "set here"),) * (not _holds(setter.call, setter.place))
    is_location = name.isdecimal()
    lacks = f"no uniform at location {name}" if is_location else f"no uniform named {name}"
    if meant is None:
        help = "remove the call, or declare the uniform"
        # Code that binds by a table sets what any shader may want; a guessed shader may be another.
        is_general = not (setter.is_written_out or is_location) or bool(setter.assumptions)
        level: Level = "note" if is_general else "warning"
        message = f"{shader} has {lacks}"
        return Claim(RULE, level, setter.place, message, "", help, called, None, is_general)
    other, place = meant
    is_unset = meant in found.unset
    is_plain = setter.is_written_out and (len(found.unset) == 1 or _likeness(name, other) > _ALIKE)
    inside = Place(setter.place.path, setter.place.start + 1, setter.place.end - 1)
    fix = Fix(f"use {other}", (Edit(inside, other),), safe=len(twins) == 1 and not called)
    return Claim(
        RULE,
        "warning",
        setter.place,
        f"{shader} has {lacks}" + f", and nothing sets its {other}" * is_unset,
        help=f"did you mean {other}?",
        related=(*called, Label(place, "never set" if is_unset else "declared here")),
        fix=fix if is_plain and not is_location else None,
    )


def of_type(found: Mistyped) -> Claim:
    setter = found.setter
    declared = found.type if isinstance(found.type, str) else type_text(found.type)
    return Claim(
        RULE,
        "warning",
        setter.place,
        f"{setter.method} cannot set {setter.name}, whose type is {declared}",
        help=f"use {found.method}, or change the uniform's type",
        related=(
            *[Label(setter.call, "set here")] * (not _holds(setter.call, setter.place)),
            Label(found.declared, "declared here"),
        ),
    )


def of_dispatch(found: Unset) -> Claim:
    if found.is_resource:
        message = f"{found.entry} uses {found.name}, which nothing binds for it"
        help = "bind it before the dispatch" + "; each kernel has its own bindings" * bool(
            found.elsewhere
        )
    else:
        message = f"a guard or an index in {found.entry} reads {found.name}, which nothing sets"
        help = "set it before the dispatch: until then it is 0"
    others = (Label(call, "bound for another kernel") for call in found.elsewhere[:1])
    related = (Label(found.declared, "declared here"), *others)
    return Claim(
        RULE, "warning", found.dispatch, message, "", help, related, cause=(found.declared,)
    )


def _holds(outer: Place, inner: Place) -> bool:
    return outer.path == inner.path and outer.start <= inner.start <= outer.end


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, letters_of(one), letters_of(other)).ratio()
