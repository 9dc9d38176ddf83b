#!/usr/bin/env bash
# Build the R packages that the tests use from Debian's sources, and install them in the Windows R.
set -euo pipefail
# Each package comes after those that it needs.
packages=(
    MASS lattice Matrix nlme survival
    evaluate xfun highr yaml knitr
    R6 brio cli crayon digest glue jsonlite magrittr praise rlang rprojroot withr
    desc diffobj lifecycle pkgload waldo testthat
)
home=/build/R
installed=$(echo /wine/drive_c/Program\ Files/R/R-*)
# digest spells this header with a capital, which only Windows forgives.
echo '#include <windows.h>' > /build/cross/include/Windows.h

# R CMD INSTALL would call a Windows make, so this gives R's own makefiles to Linux's.
compile() {
    local objects makevars=
    objects=$(find . -maxdepth 1 -regex '.*\.\(c\|cpp\|f\)' -printf '%f ' | sed 's/\.[a-z]* /.o /g')
    for file in Makevars Makevars.win; do if [ -f $file ]; then makevars=$file; fi; done
    echo "OBJECTS ?= $objects" > objects.mk
    make -j"$(nproc)" ${makevars:+-f $makevars} -f objects.mk -f $home/etc/x64/Makeconf \
        -f $home/share/make/winshlib.mk "$1.dll" SHLIB="$1.dll" SHLIB_LD=g++ \
        R_HOME=$home R_INCLUDE_DIR=$home/include
    mkdir -p ../inst/libs/x64
    mv "$1.dll" ../inst/libs/x64
}

wineserver --persistent
for package in "${packages[@]}"; do
    if [ -f "$installed/library/$package/Meta/nsInfo.rds" ]; then continue; fi
    rm -rf /build/package
    mkdir -p "/build/package/$package"
    cd /build/package
    apt-get source -qq --download-only "r-cran-${package,,}"
    tar -xf ./*.orig.tar.?z -C "$package" --strip-components=1
    if [ -d "$package/src" ]; then (cd "$package/src" && compile "$package"); fi
    rm -rf "$package"/{src,configure*,cleanup*}
    # testthat and pkgload use these only to build a package, or to run files side by side.
    sed -i -zE 's/\b(callr|fs|pkgbuild|processx|ps)(\s+\([^)]*\))?,//g' "$package/DESCRIPTION"
    # Only the help pages of MASS are used, and the others take minutes.
    help=$([ "$package" = MASS ] || echo ', "--no-help"')
    echo "tools:::.install_packages(c('$package', '--no-test-load', '--no-staged-install'$help))" |
        wine "$installed/bin/x64/Rterm.exe" --vanilla --no-echo
done
wineserver --kill
