"""Whether the command signature of an `ExecuteIndirect` may hold a compute dispatch."""

from __future__ import annotations

import re

from shaderlint.evaluator import sources as src
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import operands_of
from shaderlint.link.sites import Site
from shaderlint.source.words import files_with

_ARGUMENT_TYPE = "D3D12_INDIRECT_ARGUMENT_TYPE_"
_DISPATCH = _ARGUMENT_TYPE + "DISPATCH"
_OTHER_WORK = re.compile(r"(?i)draw|rays|mesh")


def may_dispatch(ev: Engine, site: Site) -> bool:
    """Names are only a hint, but the call is listed for the reader alone: it has no count."""
    signature = site.modelled.expr(site.launch.signature)
    if signature is None:
        return True
    is_dotnet = site.call.frame.unit.language == "csharp"
    if not (is_dotnet or files_with(ev.db, _DISPATCH)) or "draw" in site.call.frame.name.lower():
        return False
    texts = [signature.text]
    for call in site.chain[1:]:
        texts += [given.text for given in operands_of(call) if "ignature" in given.text]
    if any(map(_OTHER_WORK.search, texts)):
        return False
    makers = (end.maker for end in ev.objects.of(signature, enters=False))
    flows = [maker.call.frame.flow for maker in makers if isinstance(maker, src.Passed)]
    kinds = {word for flow in flows for word in flow.words if word.startswith(_ARGUMENT_TYPE)}
    return not kinds or _DISPATCH in kinds
