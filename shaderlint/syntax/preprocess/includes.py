"""Finding an included file without the build's search path."""

from __future__ import annotations

import os
import posixpath
import re

from shaderlint.queries import Database, query
from shaderlint.source.disks import folded
from shaderlint.source.files import (
    file_in_any_case,
    files_named,
    folder_aliases,
    is_file,
    read_source,
)
from shaderlint.source.paths import is_under, nearest, renamed
from shaderlint.source.walk import listed_name

OPERAND = re.compile(r'"([^"\n]+)"|<([^>\n]+)>')
PACKAGE_NAME = re.compile(r'"name"\s*:\s*"([^"]+)"')
VENDORED = re.compile(
    r"/(?:third[-_]?party|3rd[-_]?party|externals?|extern|ext|vendor|deps|dependencies)/",
    re.IGNORECASE,
)
SYSTEM_HEADER = re.compile(
    r"(?:assert|complex|ctype|errno|fcntl|float|inttypes|io|limits|locale|malloc|math|memory"
    r"|process|pthread|signal|std\w+|strings?|time|unistd|wchar|windows|sys/\w+"
    r"|cuda|cooperative_groups)\.h"
    r"|(?:glfw|khr|thrust|cub|boost|eigen|sdl\d?)/.*"
    r"|[^.]*",
    re.IGNORECASE,
)
SDK_FILE = re.compile(
    r"(?:^|/)(?:vulkan/vulkan\w*\.h(?:pp)?|vulkan_core\.h|vk_mem_alloc\.h|volk\.[ch]"
    r"|d3d1[012](?:_\d|sdklayers|video|shader)?\.h|d3dx12(?:_\w+)?\.h|dxgi[\d_]*\.h"
    r"|directx(?:math|collision|packedvector)\.h|cuda_(?:runtime|runtime_api|fp16|bf16)\.h"
    r"|(?:glad|glew|gl3w)\.[ch]|glad/gl\w*\.h|gl(?:ext|corearb)\.h|glm/glm\.hpp|glm/(?:gt[cx]|ext)/.*"
    r"|imgui(?:_internal|_demo|_draw|_tables|_widgets)?\.(?:h|cpp)|stb_\w+\.h|json\.hpp|tiny_gltf\.h"
    r"|(?:rpmalloc|d3d12memalloc|vk_safe_struct\w*|vk_enum_string_helper|magic_enum|tinyexr|cgltf"
    r"|tiny_obj_loader|miniaudio|doctest|robin_hood|sqlite3)\.[ch](?:pp)?)$",
    re.IGNORECASE,
)
"""Copies of SDKs and common libraries. They are huge, and most projects are read without them."""
_LIBRARY_HEADER = re.compile(r"(?:EASTL|fmt|spdlog|rapidjson|yaml-cpp|cereal|sol|tracy|assimp)/")
"""The same, by how an include starts: a project's own folder may have one of these names."""


def operand(text: str) -> tuple[str, bool] | None:
    """The name that an `#include` gives, and whether it is in angle brackets."""
    match = OPERAND.match(text)
    if match is None:
        return None
    return (match[1] or match[2]).replace("\\", "/"), match[1] is None


@query
def include_candidates(
    db: Database, folder: str, name: str, system: bool, search: tuple[str, ...]
) -> tuple[str, ...]:
    """The files that a name may mean, from a folder: several where they are equally near."""
    root = db.settings.root
    for prefix, target in db.settings.include_roots:
        if name.startswith(prefix) and (path := file_at(db, f"{target}/{name[len(prefix) :]}")):
            return (path,)
    is_library = SDK_FILE.search(name) or _LIBRARY_HEADER.match(name)
    if is_library or (system and SYSTEM_HEADER.fullmatch(name)):
        return ()
    beside = [f"{base}/{name}" for base in (search if system else (folder, *search))]
    if name.startswith("../") and not system:
        # From a folder behind a link, the system climbs out of the link's target.
        targets = [(link, real) for real, link in folder_aliases(db) if not is_under(real, root)]
        beside.insert(0, f"{renamed(folder, targets)}/{name}")
    for each in (*beside, name) if os.path.isabs(name) else beside:
        if path := file_at(db, each):
            return (path,)
    namesakes = files_named(db, posixpath.basename(name).lower())
    found = _in_package(db, name, namesakes) or _ending_in(name, namesakes)
    if system and not VENDORED.search(f"{folder}/", len(root)):
        found = [path for path in found if not VENDORED.search(path, len(root))]
    return tuple(nearest(found, f"{folder}/_")) if len(found) > 1 else tuple(found)


def file_at(db: Database, written: str) -> str | None:
    """The file at a path, in any letter case, under the name that the project knows it by."""
    path = listed_name(posixpath.normpath(written), folder_aliases(db))
    namesakes = files_named(db, posixpath.basename(path).lower())
    if path in namesakes:
        return path
    listed = next((each for each in namesakes if folded(each) == folded(path)), None)
    if listed or (is_under(path, db.settings.root) and not is_file(db, path)):
        return listed
    return file_in_any_case(db, path)


def _in_package(db: Database, name: str, namesakes: tuple[str, ...]) -> list[str]:
    parts = name.split("/", 2)
    if len(parts) < 3 or parts[0] != "Packages" or not namesakes:
        return []
    wanted = {f"{folder}/{parts[2]}".lower() for folder in _package_folders(db, parts[1])}
    return [path for path in namesakes if path.lower() in wanted]


@query
def _package_folders(db: Database, package: str) -> tuple[str, ...]:
    return tuple(
        posixpath.dirname(path)
        for path in files_named(db, "package.json")
        if (source := read_source(db, path)) and package in PACKAGE_NAME.findall(source.text)
    )


def _ending_in(name: str, namesakes: tuple[str, ...]) -> list[str]:
    lowered = posixpath.normpath(name.lower().removeprefix("res://"))
    parts = [part for part in lowered.split("/") if part not in ("", ".", "..")]
    # An engine may mount its shaders under a name of its own, as `engine/shaders/…`.
    droppable = int(len(parts) > 2 and lowered.endswith((".hlsli", ".hlsl", ".glsl", ".slang")))
    if name.startswith("/"):
        # Unreal maps `/Project/` or `/Plugin/Name/` to a folder that may have any name.
        droppable = 2 if lowered.startswith("/plugin/") else 1
        if lowered.startswith("/engine/"):
            namesakes = tuple(path for path in namesakes if "/engine/shaders/" in path.lower())
    for dropped in range(min(droppable + 1, len(parts))):
        ending = "/" + "/".join(parts[dropped:])
        found = [path for path in namesakes if path.lower().endswith(ending)]
        if found:
            return found
    return []
