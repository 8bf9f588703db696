"""From an Unreal dispatch to the class of its shader, and so to its kernel."""

from __future__ import annotations

from functools import partial

from shaderlint.evaluator import sources as src
from shaderlint.evaluator.frames import Expr, Made
from shaderlint.evaluator.types import Type
from shaderlint.facts import Resource
from shaderlint.flow.engine import Engine
from shaderlint.flow.modelled import name_of as called_name
from shaderlint.flow.objects import Maker
from shaderlint.kernels.interface import Wanted
from shaderlint.link.bound import Bindings
from shaderlint.link.links import Bound, Link, Linking
from shaderlint.link.resources.extents import buffer_bound, image_bound
from shaderlint.link.resources.handles import Ref, View, targets
from shaderlint.link.sites import Site
from shaderlint.link.unreal.classes import ShaderClass, classes_in, implementing_files, keys_of
from shaderlint.models import unreal as api
from shaderlint.queries import Database
from shaderlint.source.paths import name_of, nearest
from shaderlint.source.words import files_with
from shaderlint.symbolic.terms import Term


def link_unreal(ev: Engine, bindings: Bindings, site: Site) -> Linking:
    given, ends = bindings.shown(site), ev.objects.ends(bindings.kernel_of(site))
    parameters = site.modelled.expr(site.launch.arguments)
    argument, bound = partial(_argument, ev, parameters), partial(_bound, ev, site, parameters)
    declared = _referred_to(ev.types.of(given)) if given else ""
    if given and given.text == "this" and (own := ev.names.own_class(given.frame)):
        declared = own.definition.name
    why = "no one shader is set before it"
    why = f"`{given.text}` could not be followed to a shader class" if given else why
    names = [(_class_of(ev, end.maker) or declared, end) for end in ends]
    links = []
    for name, conditions in [(name, end.conditions) for name, end in names] or [(declared, ())]:
        classes = _classes(ev.db, name, site.call.frame.unit.path) if name else []
        why = _why_not(name, classes) if name else why
        keys = {key: shader for shader in classes for key in keys_of(ev.db, shader)}
        for key, shader in keys.items():
            evidence = f'{shader.macro}({name}, "{shader.virtual_path}", "{shader.entry}")'
            # Several are permutations or instances of a template, and the host picks one.
            link = Link(key, evidence, conditions, argument=argument, bound=bound, family=name)
            links.append(link._replace(is_variant=len(keys) > 1))
    is_open = any(end.is_open and not name for name, end in names)
    return Linking(tuple(links), "" if links else why, is_open)


def _class_of(ev: Engine, maker: Maker) -> str:
    if isinstance(maker, src.Initial):
        return _referred_to(ev.types.declared(maker.variable))
    if not isinstance(maker, Made):
        return ""
    made = maker.expr
    given = getattr(getattr(made.node, "callee", None), "type_arguments", ())
    if given and called_name(made) in (api.GET_SHADER, *api.SHADER_REFERENCES):
        return ev.types.named(made.at(given[0])).name
    return _referred_to(ev.types.of(made))


def _referred_to(of: Type) -> str:
    return of.element.name if of.name in api.SHADER_REFERENCES and of.element else ""


def _classes(db: Database, name: str, user: str) -> list[ShaderClass]:
    paths = sorted(set(files_with(db, name)) & set(implementing_files(db)))
    classes = [each for path in paths for each in classes_in(db, path) if each.name == name]
    hosts = [each.host for each in classes]
    near = [user] if user in hosts else nearest(hosts, user)
    return [each for each in classes if each.host in near]


def _argument(ev: Engine, parameters: Expr | None, wanted: Wanted) -> Term | None:
    if parameters is None or wanted.role != "uniform":
        return None
    ends = ev.objects.of(parameters, wanted.path[:1])
    is_set = ends and all(getattr(end.maker, "path", ())[:1] != wanted.path[:1] for end in ends)
    return ev.value(parameters, wanted.path) if is_set else None


def _bound(ev: Engine, site: Site, parameters: Expr | None, resource: Resource) -> Bound | None:
    objects = targets(ev, View(Ref(parameters, (resource.name,)))) if parameters else []
    if resource.kind == "image":
        return image_bound(ev, site, objects, 2)
    return buffer_bound(ev, site, objects, resource.element_bytes)


def _why_not(name: str, classes: list[ShaderClass]) -> str:
    if not classes:
        return f"no IMPLEMENT_GLOBAL_SHADER in the project names `{name}`"
    shader = classes[0]
    if shader.source is None:
        return f'no one shader in the project has the path "{shader.virtual_path}"'
    return f'{name_of(shader.source.path)} has no entry point named "{shader.entry}"'
