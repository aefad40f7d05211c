"""Install the real model for the tests, in $CDEBROWSER_MODEL_DIR. Only a refused download is no failure."""

import sys
from importlib.util import find_spec
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from cdebrowser.models.download import UnreachableError
from cdebrowser.models.folder import ModelFolder
from cdebrowser.models.install import install
from cdebrowser.progress import Task

if __name__ == "__main__":
    if not find_spec("onnxruntime"):
        print("The tests on the real model will be skipped: this Python has no onnxruntime.")
        sys.exit()
    try:
        install(ModelFolder.locate(), Task())
    except UnreachableError as error:
        print(f"The tests on the real model will be skipped. {error}")
