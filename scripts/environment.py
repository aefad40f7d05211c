"""Sets up `.venv` for start.py and test.py, with nothing but the standard library."""

from __future__ import annotations

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
OLDEST_PYTHON = (3, 11)

_ASK_PREFLIGHT = """
import json, sys
from cdebrowser.gui import preflight
needs = preflight.missing(sys.argv[1:])
print(json.dumps(preflight.install_commands(needs) if needs else []))
"""


def interpreter(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def prepare(extras: set[str], root: Path = ROOT) -> Path:
    """The Python of `.venv`, with the project and `extras` installed in it."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("CDE Browser needs Python {}.{} or newer. Run this with a newer one.".format(*OLDEST_PYTHON))
    venv = root / ".venv"
    python, record = interpreter(venv), venv / "installed.json"
    # An editable install points at its checkout, so a moved checkout needs a new one.
    project = hashlib.sha256(os.fsencode(root) + (root / "pyproject.toml").read_bytes()).hexdigest()
    installed = _read_record(record) if python.exists() else {}
    had = set(installed.get("extras", ()))
    if installed.get("project") == project and extras <= had:
        return python

    say(f"Installing into {venv}. The first time takes a minute or two.")
    if not python.exists() or not _succeeds([python, "-m", "pip", "--version"]):
        create_venv(venv)
    wanted = sorted(extras | had)
    target = f".[{','.join(wanted)}]" if wanted else "."
    if _run([python, "-m", "pip", "install", "--disable-pip-version-check", "-e", target], root):
        sys.exit("The install failed; pip's message above says why. Run this again to retry.")
    record.write_text(json.dumps({"project": project, "extras": wanted}))
    return python


def create_venv(venv: Path) -> None:
    # Debian and Ubuntu package this part of Python separately.
    if shutil.which("apt-get") and not _succeeds([sys.executable, "-c", "import ensurepip"]):
        package = "python{}.{}-venv".format(*sys.version_info)
        commands = [["apt-get", "update"], ["apt-get", "install", "-y", package]]
        if not run_as_root(commands):
            ask_to_run(commands, "Python's venv module")
    # A link to a Python that has since been removed is not replaced otherwise.
    clear = ["--clear"] if interpreter(venv).is_symlink() and not interpreter(venv).exists() else []
    if _run([sys.executable, "-m", "venv", *clear, venv]):
        sys.exit(f"Cannot create {venv}; the message above says why.")


def commands_for_qt(python: Path, platforms: list[str]) -> list[list[str]]:
    """What root must run before Qt works on these platforms; empty when nothing is missing."""
    if sys.platform != "linux":
        return []
    return json.loads(subprocess.check_output([python, "-c", _ASK_PREFLIGHT, *platforms], cwd=ROOT))


def run_as_root(commands: list[list[str]]) -> bool:
    """Run package commands if that needs no password. Says whether the last one succeeded."""
    sudo = ["sudo", "-n"] if os.geteuid() else []
    if sudo and not (shutil.which("sudo") and _succeeds([*sudo, "true"])):
        return False
    say(f"Installing system packages: {shlex.join(commands[-1])}")
    # An update that fails for one unrelated source need not stop the install.
    statuses = [_run([*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *command]) for command in commands]
    return statuses[-1] == 0


def ask_to_run(commands: list[list[str]], what: str) -> NoReturn:
    sudo = ["sudo"] if os.geteuid() else []
    line = " && ".join(shlex.join(sudo + command) for command in commands)
    sys.exit(f"This system lacks {what}. Run this, then try again:\n\n    {line}")


def hand_over(python: Path, arguments: list[str]) -> NoReturn:
    """Go on as `python`, so that signals and the exit status are its own."""
    command = [str(python), *arguments]
    if sys.platform == "win32":  # its exec returns to the shell at once
        sys.exit(subprocess.call(command))
    os.execv(python, command)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _read_record(record: Path) -> dict:
    try:
        return json.loads(record.read_text())
    except (OSError, ValueError):
        return {}


def _run(command: list, folder: Path | None = None) -> int:
    """With its output on stderr, since stdout is for the app's results."""
    return subprocess.call(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=2)


def _succeeds(command: list) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0
