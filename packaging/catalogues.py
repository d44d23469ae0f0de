"""Compile each translation in resources/locale, as the app reads the .mo file alone."""

from pathlib import Path

import polib

if __name__ == "__main__":
    for path in (Path(__file__).resolve().parent.parent / "resources" / "locale").glob("*.po"):
        polib.pofile(path).save_as_mofile(str(path.with_suffix(".mo")))
