import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

from cdebrowser.errors import Error
from cdebrowser.gui import preflight

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is checked")


@pytest.fixture
def desktop(monkeypatch):
    """Sets the display variables, and no others."""
    for variable in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"):
        monkeypatch.delenv(variable, raising=False)
    return lambda **variables: [monkeypatch.setenv(*pair) for pair in variables.items()]


def check_in_new_process():
    code = (
        "import sys; from cdebrowser.gui import preflight; preflight.check(); print('PySide6' in sys.modules)"
    )
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def skip_without(platform):
    if preflight.missing([platform]):
        pytest.skip(f"needs Qt's {platform} libraries")


def test_offscreen_passes_without_loading_qt(desktop):
    desktop(QT_QPA_PLATFORM="offscreen")
    assert check_in_new_process().stdout == "False\n"


def test_no_display(desktop):
    with pytest.raises(Error, match="there is no display"):
        preflight.check()


def test_a_display_that_does_not_answer(desktop):
    skip_without("xcb")
    desktop(DISPLAY="no display name")
    with pytest.raises(Error, match="DISPLAY=no display name does not answer"):
        preflight.check()
    desktop(QT_QPA_PLATFORM="xcb;offscreen")
    preflight.check()


def test_wayland(desktop, tmp_path_factory):
    skip_without("wayland")
    address = str(tmp_path_factory.mktemp("w") / "0")
    desktop(WAYLAND_DISPLAY=address)
    with pytest.raises(Error, match="does not answer"):
        preflight.check()
    with socket.socket(socket.AF_UNIX) as compositor:
        compositor.bind(address)
        compositor.listen()
        assert check_in_new_process().returncode == 0


def test_no_font(desktop, tmp_path):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    desktop(QT_QPA_PLATFORM="offscreen", FONTCONFIG_FILE=str(tmp_path / "fonts.conf"))
    assert "this system lacks a font." in check_in_new_process().stderr


@pytest.mark.parametrize(
    ("manager", "remedy"),
    [
        (
            "apt-get",
            "sudo apt-get update && sudo apt-get install -y --no-install-recommends libegl1 libxcb-cursor0",
        ),
        ("dnf", "sudo dnf install -y libglvnd-egl xcb-util-cursor"),
        ("pacman", "sudo pacman -S --needed --noconfirm libglvnd xcb-util-cursor"),
        ("other", "with your package manager."),
    ],
)
def test_missing_libraries_are_named_with_the_command(desktop, monkeypatch, manager, remedy):
    desktop(QT_QPA_PLATFORM="xcb")
    monkeypatch.setattr(preflight, "_loads", lambda name: name not in ("libEGL.so.1", "libxcb-cursor.so.0"))
    monkeypatch.setattr(shutil, "which", lambda program: program == manager)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(Error, match=re.escape("lacks libEGL.so.1, libxcb-cursor.so.0.")) as caught:
        preflight.check()
    assert str(caught.value).endswith(remedy)


@pytest.mark.skipif(not shutil.which("readelf"), reason="needs readelf")
@pytest.mark.parametrize(
    ("platform", "modules"),
    [
        ("offscreen", ["Core", "Gui", "Widgets", "DBus", "Svg"]),
        ("xcb", ["XcbQpa"]),
        ("wayland", ["WaylandClient"]),
    ],
)
def test_the_list_covers_what_qt_links_to(platform, modules):
    bundled = Path(PySide6.__file__).parent / "Qt" / "lib"
    headers = subprocess.check_output(
        ["readelf", "-d", *(bundled / f"libQt6{name}.so.6" for name in modules)]
    )
    linked = set(re.findall(r"NEEDED.*\[(.+)\]", headers.decode()))
    on_every_system = re.compile(r"ld-|lib(c|m|z|dl|rt|pthread|zstd|gcc_s|stdc\+\+)\.")
    needed = {name for name in linked if not (bundled / name).exists() and not on_every_system.match(name)}
    assert needed
    assert needed <= {need.name for need in preflight.ALWAYS + preflight.BY_PLATFORM.get(platform, ())}
