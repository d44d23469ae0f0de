"""What both programs of a bundle run."""

import os
import sys
from pathlib import Path

from costfit_gui.cli import main

if sys.platform == "linux":  # The system's fonts, and the bundle's own for a PC that has no Hangul.
    os.environ.setdefault("FONTCONFIG_FILE", str(Path(__file__).with_name("fonts.conf")))

sys.exit(main())
