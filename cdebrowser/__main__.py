import sys

from cdebrowser.cli.main import main

sys.exit(main())
