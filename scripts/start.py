"""Set up `.venv` if needed, then open CDE Browser. Arguments go to `cdebrowser`."""

import os
import sys

import environment


def main() -> None:
    python = environment.prepare(set())
    platforms = ["wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"]
    commands = environment.commands_for_qt(python, platforms)
    # Someone who only runs commands on a server is not asked for the window's libraries each time.
    if commands and (not os.geteuid() or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "CI")))):
        # Without the right to install, the window names the command itself, and the rest works anyway.
        environment.run_as_root(commands)
    environment.hand_over(python, ["-m", "cdebrowser", *sys.argv[1:]])


if __name__ == "__main__":
    main()
