"""Everything on disk that a finished run's answer rests on."""

from __future__ import annotations

import os
from collections.abc import Iterable

from shaderlint.cache.store import Store
from shaderlint.classes import NamedTuple
from shaderlint.config import Config
from shaderlint.source.extensions import CONFIG_NAMES
from shaderlint.source.files import disk_listing
from shaderlint.source.paths import folder_of

_STEERING = (*CONFIG_NAMES, ".gitignore", ".git/info/exclude")


class Watched(NamedTuple):
    read: set[str]
    """Files and folders whose contents matter."""
    probed: set[str]
    """Paths of which it only matters whether they are files, folders or absent."""


def watch(watched: Watched, store: Store, config: Config, named: Iterable[str]) -> None:
    """Add what one project's run looked at, from finding its configuration to quoting its lines."""
    read, probed = watched
    settings, listing = config.settings, disk_listing(store.db)
    store.record_new()
    for path, was_read in store.paths_asked():
        (read if was_read else probed).add(path)
        if not (was_read and os.path.exists(path)):
            # Its folder shows whether it came or went after the run had looked.
            read.add(_nearest_folder(path))
    read.update(store.contents.seen, listing.consulted)
    read.update(path for path in listing.files if path.endswith(CONFIG_NAMES))
    read.update(filter(None, (config.file, config.baseline, settings.compile_commands)))
    probed.update(settings.include_folders)
    for folder in (settings.root, *named):
        while True:
            read.update(f"{folder.rstrip('/')}/{name}" for name in _STEERING)
            marker = f"{folder.rstrip('/')}/.git"
            probed.add(folder)
            (read if os.path.isfile(marker) else probed).add(marker)
            if folder_of(folder) == folder or "/" not in folder:
                break
            folder = folder_of(folder)


def _nearest_folder(path: str) -> str:
    folder = folder_of(path)
    return folder if os.path.isdir(folder) or folder == path else _nearest_folder(folder)
