"""What the tests of folders and of the cache share."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, limits or file names")
PROJECT = Path(__file__).parents[2]


def counts(report):
    """The counts that are not zero."""
    found = {
        name: getattr(report, name) for name in ("indexed", "unchanged", "moved", "removed", "postponed")
    }
    found |= {"failed": len(report.failed), "offline": len(report.offline)}
    return {name: count for name, count in found.items() if count}


def paths(library):
    files = library.searcher.catalog().select().files.tolist()
    return sorted(entry.path for entry in library.searcher.entries(files).values())


def link(name, target):
    with suppress(OSError):
        name.symlink_to(target, target_is_directory=target.is_dir())
    if not name.is_symlink():  # Wine says that it made one, but does not
        pytest.skip("needs symbolic links")


def start_python(code, *arguments, prefix=()):
    command = [*prefix, sys.executable, "-c", code, *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, cwd=PROJECT, text=True, **pipes)


def run_python(code, *arguments, prefix=()):
    process = start_python(code, *arguments, prefix=prefix)
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return output


def bound_by_permissions():
    """A command prefix under which permissions hold, even for root."""
    if os.geteuid():
        return ()
    return _usable("setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all")


def with_private_mounts():
    """A command prefix under which a process can mount small drives that only it sees."""
    return _usable("unshare", "--mount", "--map-root-user")


def _usable(*prefix):
    try:
        subprocess.run([*prefix, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"needs {prefix[0]}")
    return prefix
