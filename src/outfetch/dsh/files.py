"""Reads and replaces the user's files and folders, whole, and keeping their owner when run as root."""

import contextlib
import os
import secrets
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from outfetch.errors import UsageError
from outfetch.runtime.files import replacing


def read_text(path: Path) -> str:
    """With its line ends as they are, so that a rewrite keeps them."""
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def write_text(path: Path, text: str) -> None:
    """Through a link, and keeping the file's owner and permissions. A new file belongs to its folder's owner."""
    is_new = not os.path.lexists(path)
    with replacing(path) as file:
        file.write(text.encode())
    if is_new:
        _copy_owner(path.parent, path)


def write_folder(path: Path, contents: Mapping[str, bytes]) -> None:
    """Replaces a folder by one with these files, which belongs to the owner of its parent."""
    draft = _scratch_beside(path)
    try:
        _make_folder(draft)
        for name, content in contents.items():
            (draft / name).write_bytes(content)
            _copy_owner(draft, draft / name)
        if not os.path.lexists(path):
            draft.rename(path)
        else:
            _replace_in_two_steps(draft, path)
    finally:
        remove_folder(draft)


def remove_folder(path: Path) -> None:
    """Of a link, which is what `dsh plugin add` makes, only the link goes."""
    if path.is_symlink() or path.is_file():
        path.unlink()
    elif path.exists():
        try:
            # This also removes a Windows junction, which rmtree refuses.
            path.rmdir()
        except OSError:
            shutil.rmtree(path)


def _scratch_beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}")


def _make_folder(path: Path) -> None:
    if not path.parent.exists():
        _make_folder(path.parent)
    path.mkdir(exist_ok=True)
    _copy_owner(path.parent, path)


def _copy_owner(source: Path, target: Path) -> None:
    if sys.platform != "win32":
        status = source.stat()
        # Only root may give a file away, and not on every file system.
        with contextlib.suppress(OSError):
            os.lchown(target, status.st_uid, status.st_gid)


def _replace_in_two_steps(new: Path, path: Path) -> None:
    old = _scratch_beside(path)
    try:
        path.rename(old)
        new.rename(path)
    finally:
        if os.path.lexists(old) and not os.path.lexists(path):
            old.rename(path)
        remove_folder(old)
