#!/bin/sh
# Puts this copy of costfit in your menu, and opens .costfit files with it. --remove undoes that.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/costfit.desktop
type=$data/mime/packages/costfit.xml
icon=$data/icons/hicolor/512x512/apps/costfit.png

mkdir -p "${entry%/*}" "${type%/*}" "${icon%/*}"
case ${1:-} in
"")
  case $here in *%*)
    echo "Menus cannot start a program whose path holds a %. Rename or move $here." >&2
    exit 2
    ;;
  esac
  # The desktop entry format unescapes twice: once as a string, and once as a quoted argument.
  program=$(printf '%s' "$here/costfit-gui" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g')
  {
    grep -v '^Exec=' "$here/_internal/costfit.desktop"
    printf 'Exec="%s" %%f\n' "$program"
  } >"$entry"
  install -m 644 "$here/_internal/costfit.xml" "$type"
  install -m 644 "$here/_internal/costfit.png" "$icon"
  outcome="costfit is in the menu. Run this again if you move its folder."
  ;;
--remove)
  rm -f "$entry" "$type" "$icon"
  outcome="costfit is no longer in the menu."
  ;;
*)
  echo "Usage: $0 [--remove]" >&2
  exit 2
  ;;
esac
update-mime-database "$data/mime"
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
echo "$outcome"
