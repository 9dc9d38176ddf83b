#!/usr/bin/env bash
# Usage: enter.sh ROOT COMMAND...
# Run a command in the Debian 13 at ROOT, where this folder is /scripts. No mount outlives it.
set -euo pipefail
root=$1
shift
mkdir -p "$root/scripts"
cp /etc/resolv.conf "$root/etc"
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs"

# numpy aborts on Wine's own C runtime, so the one that comes with Python goes first. Without
# Wine's drivers, a file opens four times as fast.
variables=(
    HOME=/root
    LANG=C.UTF-8
    PATH=/build/cross/bin:/usr/lib/wine:/usr/bin:/usr/sbin
    "WINEDLLOVERRIDES=mscoree=;mshtml=;winedevice.exe=;ucrtbase=n,b"
    WINEDEBUG=-all
    WINEPREFIX=/wine
    XDG_RUNTIME_DIR=/tmp
)
# Every Windows process ends with the process namespace, so two commands cannot share a Wine.
exec flock --no-fork "$root" unshare --mount --pid --fork --kill-child bash -ec '
    mount -t proc proc "$0/proc"
    mount --rbind /dev "$0/dev"
    mount --bind "$1" "$0/scripts"
    shift
    exec "$(command -v chroot)" "$0" env -i "$@"
' "$root" "$(dirname "$(realpath "$0")")" "${variables[@]}" "$@"
