"""The files in zip and tar archives, read in memory. Nothing is unpacked to disk."""

import io
import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from wordzoo.errors import UserError

Members = Iterator[tuple[str, bytes]]
ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".tar", ".zip")


def members(path: Path) -> Members:
    """The name and content of each file in a folder or archive."""
    if not path.is_dir():
        return _archived(str(path), path)
    files = (file for file in path.rglob("*") if file.is_file())
    return ((file.relative_to(path).as_posix(), file.read_bytes()) for file in files)


def nested_members(name: str, archive: Path | io.BytesIO, suffix: str) -> Members:
    """The files with a suffix in an archive, and in the archives inside it."""
    for own, content in _archived(name, archive):
        if own.lower().endswith(ARCHIVE_SUFFIXES):
            yield from nested_members(f"{name}/{own}", io.BytesIO(content), suffix)
        elif own.lower().endswith(suffix):
            yield f"{name}/{own}", content


def member_named(files: Iterable[tuple[str, bytes]], name: str) -> bytes:
    """The content of one file of an archive, in whichever folder."""
    content = next((content for own, content in files if Path(own).name == name), None)
    if content is None:
        raise UserError(f"The archive lacks {name}: check the copy in --manual_dir or WORDZOO_DATA.")
    return content


def _archived(origin: str, archive: Path | io.BytesIO) -> Members:
    try:
        with archive.open("rb") if isinstance(archive, Path) else archive as stream:
            # `is_zipfile` would also accept a plain tar that ends with a zip.
            is_zip = stream.read(2) == b"PK"
            stream.seek(0)
            yield from _in_zip(origin, stream) if is_zip else _in_tar(origin, stream)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{origin} is a truncated or damaged archive.") from error


def _in_zip(origin: str, stream: BinaryIO) -> Members:
    with zipfile.ZipFile(stream) as zipped:
        for member in zipped.infolist():
            name = member.filename
            _check_inside(origin, name)
            try:
                content = zipped.read(member)
            except RuntimeError as error:
                raise UserError(f"{origin} has a password or a rare compression: unpack it first.") from error
            if stat.S_ISLNK(member.external_attr >> 16):
                _check_inside(origin, name, posixpath.dirname(name), content.decode(errors="replace"))
            elif not member.is_dir():
                yield name, content


def _in_tar(origin: str, stream: BinaryIO) -> Members:
    with tarfile.open(fileobj=stream) as tar:
        for member in tar:
            _check_inside(origin, member.name)
            if member.issym() or member.islnk():
                folder = posixpath.dirname(member.name) if member.issym() else ""
                _check_inside(origin, member.name, folder, member.linkname)
            elif member.isfile() and (content := tar.extractfile(member)):
                yield member.name, content.read()


def _check_inside(origin: str, name: str, *link: str) -> None:
    """Such a member could do no harm here, but no published set has one."""
    path = posixpath.normpath(posixpath.join(*link or [name]).replace("\\", "/"))
    if PureWindowsPath(path).anchor or path.partition("/")[0] == "..":
        raise UserError(f"{origin} holds {name!r}, which points outside the archive: get a clean copy.")
