#!/usr/bin/env bash
# Run pytest with these arguments, in the clone that is the current folder.
# Each use of a file is a round trip to Wine's server, which takes five times as long between two
# cores. So each core gets a Wine of its own, and a share of the tests.
set -euo pipefail
mapfile -t cores < <(taskset -cp $$ | sed 's/.*: //; s/,/\n/g' | while IFS=- read -r first last; do
    seq "$first" "${last:-$first}"
done)

for share in "${!cores[@]}"; do
    prefix=/wines/$share
    rm -rf "$prefix"
    mkdir -p "$prefix"
    cp -a /wine/{*.reg,.update-timestamp,dosdevices} "$prefix"
    ln -s /wine/drive_{c,d} "$prefix"
    (
        export WINEPREFIX=$prefix TEST_SHARE=$share/${#cores[@]}
        export PYTHONUTF8=1 PYTHONWARNDEFAULTENCODING=1
        # The console of a killed worker can keep Wine, and so this pipe, open.
        trap 'wineserver --kill || true' EXIT
        taskset -c "${cores[share]}" wine .venv/Scripts/pytest.exe -p no:cacheprovider "$@"
    ) 2>&1 | sed -u "s/^/[$share] /" &
    runs+=($!)
done

status=0
for share in "${!runs[@]}"; do
    # pytest exits with 5 if it has no test, which a later share may well not have.
    wait "${runs[share]}" || { code=$?; ((code == 5 && share > 0)) || status=$code; }
done
exit $status
