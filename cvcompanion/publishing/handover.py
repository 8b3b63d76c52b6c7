"""Write files into a folder where people work, without ever overwriting their work."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

# Holds the digest of each file as it was written. A file that differs has been edited.
LEDGER = ".cvcompanion.json"


def hand_over(folder: Path, files: Mapping[str, bytes], *, replaces_folders: bool = False) -> None:
    """Write or refresh each file, but keep any that someone has changed or put there.

    With ``replaces_folders``, unedited files that an earlier call wrote beside these are
    removed, so that a dropped chapter does not linger.
    """
    ledger = folder / LEDGER
    written = json.loads(ledger.read_text(encoding="utf-8")) if ledger.exists() else {}

    def is_edited(name: str) -> bool:
        path = folder / name
        return path.exists() and _digest(path.read_bytes()) != written.get(name)

    subfolders = {Path(name).parent for name in files} if replaces_folders else set()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for name in written.keys() - files.keys():
            if Path(name).parent in subfolders and not is_edited(name):
                (folder / name).unlink(missing_ok=True)
        for name, content in files.items():
            path = folder / name
            if is_edited(name):
                print(f"Kept {path}, which has been edited. Delete it to get a fresh copy.")
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            written[name] = _digest(content)
    finally:
        ledger.write_text(json.dumps(written, indent=1), encoding="utf-8")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
