import sys

from costfit_gui.cli import main

sys.exit(main())
