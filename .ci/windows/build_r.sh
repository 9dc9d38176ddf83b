#!/usr/bin/env bash
# Build R for Windows from Debian's source with cross compilers, and install it as R's installer
# does. This R has no Tcl/Tk, curl, cairo, JPEG or TIFF.
set -euo pipefail
target=x86_64-w64-mingw32ucrt
cross=/build/cross
libraries=/build/libraries/Library
home=/build/R

rm -rf $cross $home
mkdir -p $cross/{bin,include,lib/x64} $home/bin/x64 /build/sources
sed -n '1s/^deb /deb-src /p' /etc/apt/sources.list > /etc/apt/sources.list.d/sources.list
apt-get update -qq
(cd /build/sources && apt-get source -qq --download-only r-base)
tar -xf /build/sources/r-base_*.orig.tar.gz -C $home --strip-components=1

# R's makefiles call the tools by their plain names. -O1 builds in half the time of R's -O3.
for tool in ar dlltool nm ranlib; do ln -s /usr/bin/$target-$tool $cross/bin/$tool; done
for tool in gcc g++ gfortran; do
    cat > $cross/bin/$tool <<END
#!/bin/bash
# A build from nothing needs no lists of headers.
if [ "\$1" = -MM ]; then exec touch "\${@: -1}"; fi
exec $target-$tool "\$@" -O1 -w -pipe -I$cross/include -L$cross/lib/x64
END
done
cat > $cross/bin/windres <<END
#!/bin/sh
exec $target-windres --preprocessor=$target-gcc --preprocessor-arg=-E --preprocessor-arg=-xc \\
    --preprocessor-arg=-DRC_INVOKED "\$@"
END
chmod +x $cross/bin/{gcc,g++,gfortran,windres}

cp -r $libraries/include/{bzlib.h,lzma*,pcre2.h,png*.h,unicode,zconf.h,zlib.h} $cross/include
link_to() {
    cp "$1" $home/bin/x64
    cp "$1" "$cross/lib/x64/lib$2.dll"
}
link_to $libraries/bin/libbz2.dll bz2
link_to $libraries/bin/icuin[0-9]*.dll icuin
link_to $libraries/bin/icuuc[0-9]*.dll icuuc
link_to $libraries/bin/liblzma.dll lzma
link_to $libraries/bin/pcre2-8.dll pcre2-8
link_to $libraries/bin/libpng16.dll png
link_to $libraries/bin/zlib.dll z
cp $libraries/bin/{icudt[0-9]*,msvcp140,vcruntime140*}.dll $home/bin/x64
# Wine's own C runtime does not follow a program's choice of UTF-8.
cp $libraries/../ucrtbase.dll $home/bin/x64
cp /usr/$target/lib/libwinpthread-1.dll $home/bin/x64
cp /usr/lib/gcc/$target/*/lib{gcc_s_seh,gfortran,quadmath,stdc++}-*.dll $home/bin/x64

cd $home/src/gnuwin32
cat > MkRules.local <<END
LOCAL_SOFT = $cross
ICU_LIBS = -licuin -licuuc
TEXI2ANY = missing
OPENMP =
PTHREAD =
USE_CAIRO =
USE_PKG_CONFIG =
END
sed -i "s/^USE_LIBCURL = yes/USE_LIBCURL =/; s/--as [^ ]*as /--as $target-as /" MkRules.rules
sed -i 's/ -lzstd//; s/ -ldeflate//' Makefile
sed -i -E '/^#define (HAVE_LIBDEFLATE|USE_LIBDEFLATE|HAVE_ZSTD|HAVE_JPEG|HAVE_TIFF)/d' fixed/h/config.h
sed -i 's/^all: profiles .*/all: profiles fixetc/' fixed/Makefile
sed -i 's/^USE_SVNVERSION.*//; s/^$(R_HOME)\/SVN-REVISION: FORCE/unused:/' ../include/Makefile.win
sed -i 's/^MODULES = .*/MODULES = lapack/' ../modules/Makefile.win
sed -i 's/ -DHAVE_JPEG -DHAVE_TIFF//; s/^all: makeMakedeps/PKG_LIBS = -lRgraphapp -lpng -lz\n&/' \
    ../library/grDevices/src/Makefile.win
echo 'int R_SaveAsJpeg() { return 0; } int R_SaveAsTIFF() { return 0; }' \
    >> ../library/grDevices/src/winbitmap.c
sed -i 's/ tcltk\(.Rdts\)\?//' ../../share/make/vars.mk ../library/Makefile.win
# The R that is being built makes its own packages.
sed -i 's/R_ENABLE_JIT=0 $(top/R_ENABLE_JIT=0 wine $(top/' fixed/Makeconf
sed -i 's/^R_EXE = \(.*\)Rterm /R_EXE = wine \1Rterm.exe /' ../library/Makefile.win

mkdir -p /wine
wineserver --persistent
wine wineboot --init
make MkRules
make fixfiles
make -C ../include -f Makefile.win
make -j"$(nproc)" rbuild
make -j"$(nproc)" rpackages-cross
make -j"$(nproc)" rpackages

version=$(cut -d' ' -f1 $home/VERSION)
installed="/wine/drive_c/Program Files/R/R-$version"
mkdir -p "$installed"
cp -r $home/{bin,doc,etc,include,library,modules,share} "$installed"
wine "$installed/bin/x64/RSetReg.exe"
wineserver --kill
