"""What the bundled programs run: a worker, or else the `cdebrowser` command."""

import os
import sys

from cdebrowser.locations import user_data_folder
from cdebrowser.parallel import WORKER_OPTION, serve


def give_back_the_environment() -> None:
    """Viewers and file managers that the app starts must load the system's libraries, not the bundle's."""
    if sys.platform != "linux":
        return
    os.environ.pop("LD_LIBRARY_PATH", None)  # this process has read it already
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that a worker sets it again for itself


def main() -> int:
    give_back_the_environment()
    # matplotlib keeps one list of fonts for all programs, and the bundle's would lack some that others need.
    os.environ["MPLCONFIGDIR"] = str(user_data_folder().with_name("cdebrowser-fonts"))
    if sys.argv[1:] == [WORKER_OPTION]:
        serve()
        return 0
    from cdebrowser.cli.main import main as command

    return command()


if __name__ == "__main__":
    sys.exit(main())
