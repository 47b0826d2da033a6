"""Finds the files that a model names: buffers, materials, textures and included models.

A file goes along only if it is of such a kind, lies in or below the model's folder, and has its
name in the model or in another file that goes. So a model in a folder of downloads brings none of
its neighbours, and no name within a model reaches outside its folder.
"""

from __future__ import annotations

import gzip
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote_to_bytes

from ._link import LENGTH

# Those that may name others.
NAMING = {".gltf", ".glb", ".obj", ".mtl", ".ply", ".fbx", ".dae", ".3ds", ".flt"}
NAMING |= {".iv", ".wrl", ".vrml", ".wrz", ".gz"}
IMAGES = {".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tga", ".hdr", ".rgb", ".rgba", ".sgi"}
IMAGES |= {".int", ".inta", ".bw"}
NAMED = IMAGES | {".bin", ".glbin", ".glbuf", ".mtl", ".flt", ".iv", ".wrl", ".vrml", ".wrz", ".gz"}

# A model may lie in a home folder, which is not to be searched to its end.
MOST_ENTRIES = 50_000
LONGEST_NAME_BYTES = 1024
MOST_UNPACKED_BYTES = 1 << 28
GLB_JSON_LENGTH_AT, GLB_JSON_AT = 12, 20
# The look ahead keeps the millions of decimal points in a mesh from trying every suffix.
SUFFIX = re.compile(
    rb"\.(?=[a-zA-Z])(?i:%b)" % "|".join(each[1:] for each in sorted(NAMED, reverse=True)).encode()
)
NAME_BREAK = re.compile(rb'[\0-\x1f"/]')
JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


def model_files(model: Path, extras: Sequence[Path] = ()) -> dict[str, Path]:
    """The model and its side files, by name. An extra is a further file, or a folder to search."""
    files = {path.name: path for path in (*extras, model) if path == model or not path.is_dir()}
    unread = list(files.values())
    candidates: dict[str, Path] | None = None
    while unread:
        if not (mentions := _mentions(unread.pop())):
            continue
        if candidates is None:
            candidates = _candidates(model.parent, [path for path in extras if path.is_dir()])
        for name, path in candidates.items():
            if name not in files and _is_named(_fold(path.name), mentions):
                files[name] = path
                unread.append(path)
    return files


def _candidates(home: Path, others: list[Path]) -> dict[str, Path]:
    prefixes = {folder: folder.resolve().name for folder in others} | {home: ""}
    return {
        (prefix / path.relative_to(folder)).as_posix(): path
        for folder, prefix in prefixes.items()
        for path in _files_below(folder)
    }


def _files_below(folder: Path) -> Iterator[Path]:
    """Nearest first. Hidden folders, and links to folders, are passed over."""
    folders, count = [folder], 0
    for each in folders:
        try:
            entries = sorted(os.scandir(each), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                folders.append(Path(entry))
            elif os.path.splitext(entry.name)[1].lower() in NAMED and entry.is_file():
                yield Path(entry)
        if (count := count + len(entries)) > MOST_ENTRIES:
            return


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKD", name).casefold()


def _is_named(name: str, mentions: str) -> bool:
    # Not as the end of a longer name, as wood.png is of plywood.png.
    return name in mentions and bool(re.search(rf"(?<![\w.-]){re.escape(name)}", mentions))


def _mentions(path: Path) -> str:
    """The text before each file suffix, in every spelling that the server would try."""
    data = _text_of(path) if path.suffix.lower() in NAMING else b""
    spellings: set[str] = set()
    for suffix in SUFFIX.finditer(data):
        raw = data[max(suffix.start() - LONGEST_NAME_BYTES, 0) : suffix.end()]
        raw = NAME_BREAK.split(raw)[-1]
        text = JSON_ESCAPES.sub(_unescape, raw.decode(errors="replace"))
        unquoted = unquote_to_bytes(text).decode(errors="replace")
        spellings |= {text, unquoted, raw.decode("latin-1")}
    return _fold("\n".join(spellings))


def _unescape(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("\\u", "")).decode("utf-16-be", errors="replace")


def _text_of(path: Path) -> bytes:
    data = path.read_bytes()
    if data.startswith(b"glTF") and len(data) >= GLB_JSON_AT:
        return data[GLB_JSON_AT : GLB_JSON_AT + LENGTH.unpack_from(data, GLB_JSON_LENGTH_AT)[0]]
    if data.startswith(b"ply"):
        return data.partition(b"end_header")[0]
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace").encode()
    if data.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as file:
                return file.read(MOST_UNPACKED_BYTES)
        except (OSError, EOFError, zlib.error):
            return b""  # The server will say what is wrong with it.
    return data
