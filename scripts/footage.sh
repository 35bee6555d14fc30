#!/usr/bin/env bash
# Take vtest.avi (PETS 2009) from Debian's or Ubuntu's opencv-doc package, without root.
set -euo pipefail
target=$1
command -v apt-get >/dev/null || { echo "Without apt, put OpenCV's samples/data/vtest.avi at $target." >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$(dirname "$target")"
apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1)
# One unreachable source of the user's should not stop this; the download reports what matters.
"${apt[@]}" update || true
(cd "$work" && "${apt[@]}" download opencv-doc)
dpkg-deb --fsys-tarfile "$work"/opencv-doc_*.deb | tar -xO --wildcards '*/vtest.avi' >"$work/vtest.avi"
mv "$work/vtest.avi" "$target"
