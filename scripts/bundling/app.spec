# PyInstaller's recipe for the app. It supplies the names that are not imported here.
import shutil
import sys
from pathlib import Path

from cdebrowser import __version__
from scripts.bundling import contents, licenses

NAME = "CDE Browser"
ICON = str(contents.RESOURCES / "icon.png")  # PyInstaller converts it for Windows and macOS

packages = contents.needed_packages()
found = Analysis(
    [str(Path(SPECPATH, "launch.py"))],
    pathex=[str(contents.ROOT)],
    hiddenimports=contents.hidden_modules(),
    binaries=contents.cpp_runtime(),
    datas=contents.data_files(),
    excludes=contents.unused_modules(packages),
    hooksconfig={"matplotlib": {"backends": ["Agg", "svg", "pdf"]}},
)
found.exclude_system_libraries(contents.CARRIED_SYSTEM_LIBRARIES)
files = found.binaries + found.datas
if sys.platform == "win32":
    files = contents.in_their_folders(files, packages)
files = contents.without_unused_files(files)
scripts = [script for script in found.scripts if script[0] not in contents.UNWANTED_HOOKS]
modules = PYZ(found.pure)


def program(name, console):
    icon = None if sys.platform == "linux" else ICON
    return EXE(modules, scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# On Linux no program brings a console of its own, so one serves for both.
programs = [program("cdebrowser", console=True)]
if sys.platform != "linux":
    programs.insert(0, program(NAME, console=False))
folder = COLLECT(*programs, files, name=NAME)

sources = [Path(source) for _, source, kind in files if kind != "SYMLINK"]
if sys.platform == "darwin":
    # They must be inside before the app is signed.
    notices = Path(workpath, "licenses")
    licenses.write(notices, packages, sources)
    BUNDLE(
        folder,
        Tree(str(notices), prefix="licenses"),
        name=f"{NAME}.app",
        icon=ICON,
        version=__version__,
        bundle_identifier="cdebrowser",
        # PyInstaller would take the command's console for a wish to have no window.
        info_plist={"CFBundleExecutable": NAME, "LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
else:
    licenses.write(Path(folder.name, "licenses"), packages, sources)
if sys.platform == "linux":
    for name, _, kind in files:
        if kind == "EXTENSION" or name.startswith("libpython"):
            contents.strip_debug_symbols(Path(folder.name, "_internal", name), Path(workpath))
    for name in ("cdebrowser.desktop", "icon.svg"):
        shutil.copy(contents.RESOURCES / name, folder.name)
