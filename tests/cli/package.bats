#!/usr/bin/env bats
# What is shipped: the tarball, the binaries' hardening, and an install that can be undone.

load helper

make_in_build() {
    MAKEFLAGS='' make -s -C "$BUILD" "$@" >/dev/null
}

@test "the tarball holds every tracked file, and otherwise only what autoreconf makes" {
    [[ -e $SOURCE/.git ]] || skip "needs a git checkout"
    need git
    make_in_build distdir "distdir=$PWD/tarball"
    find tarball ! -type d -printf '%P\n' | sort >shipped
    git -C "$SOURCE" ls-files -z | tr '\0' '\n' | sort >tracked
    same "$(comm -13 shipped tracked | sed '/\.gitignore$/d')" ''
    # A file that is yet to be committed is no stray.
    git -C "$SOURCE" ls-files --others --exclude-standard | sort -o tracked - tracked
    same "$(comm -23 shipped tracked | sed 's|^build-aux/.*|build-aux|' | uniq | xargs)" \
        'Makefile.in aclocal.m4 build-aux config.h.in configure'
}

@test "the Debian package has the programs' version" {
    same "$(sed -En '1s/^(\S+) \((.*)\).*/\1 \2/p' "$SOURCE/debian/changelog")" "$(ctrstat --version)"
}

@test "the programs and the library are hardened" {
    for binary in ctrstat ctrlist ctrcheck ctrreport .libs/libctrstat.so; do
        readelf -W --program-headers --dynamic --dyn-syms "$BUILD/$binary" >elf
        says 'GNU_STACK.* RW ' elf
        says GNU_RELRO elf
        says BIND_NOW elf
        says __stack_chk_fail elf
        never_says TEXTREL elf
    done
}

@test "ctrstat.pc names the folders given at the install, and can be read whatever the umask" {
    umask 077
    make_in_build install-pc "DESTDIR=$PWD" prefix=/opt/a libdir=/opt/a/lib64 includedir=/opt/b
    export PKG_CONFIG_PATH=$PWD/opt/a/lib64/pkgconfig
    same "$(pkg-config --cflags --libs ctrstat | xargs)" '-I/opt/b -L/opt/a/lib64 -lctrstat'
    same "$(pkg-config --define-variable=prefix=/moved --variable=libdir ctrstat)" /moved/lib64
    same "ctrstat $(pkg-config --modversion ctrstat)" "$(ctrstat --version)"
    same "$(stat -c %a "$PKG_CONFIG_PATH/ctrstat.pc")" 644
}

@test "uninstall leaves no file and none of ctrstat's folders, but keeps a user's catalog" {
    local -ra folders=("DESTDIR=$PWD/root" prefix=/usr datadir=/usr/share)
    make_in_build install "${folders[@]}"
    [[ -n $(find root -name power9.json) ]]
    make_in_build uninstall "${folders[@]}"
    same "$(find root ! -type d -o -name '*ctr*')" ''

    mkdir -p root/usr/share/ctrstat/catalogs
    touch root/usr/share/ctrstat/catalogs/mine.json
    make_in_build uninstall "${folders[@]}"
    same "$(find root ! -type d)" root/usr/share/ctrstat/catalogs/mine.json
}
