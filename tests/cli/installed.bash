# For the tests of what `make install` installs. Load it after helper.

INSTALLED=$BATS_FILE_TMPDIR/installed

# Fills $INSTALLED/bin and $INSTALLED/share, whatever folders the build was configured with.
install_all() {
    MAKEFLAGS='' make -s -C "$BUILD" install DESTDIR="$INSTALLED" bindir=/bin datarootdir=/share \
        libdir=/lib includedir=/include pythondir=/lib/python3 \
        datadir=/share mandir=/share/man >/dev/null
    [[ -x $INSTALLED/bin/ctrstat ]]
}

installed_programs() {
    find "$INSTALLED/bin" -type f -printf '%f\n'
}

# long_options PROGRAM
long_options() {
    "$INSTALLED/bin/$1" --usage | grep -Eo -- '\[--[a-z0-9-]+' | tr -d '[' | sort -u
}
