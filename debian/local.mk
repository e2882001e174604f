# `make deb` builds the Debian package from the tarball, without its tests, and leaves it here.
.PHONY: deb
deb: dist-gzip
	rm -rf deb && $(MKDIR_P) deb && tar -xzf $(distdir).tar.gz -C deb
	cd deb/$(distdir) && env -u MAKEFLAGS -u MAKELEVEL DEB_BUILD_OPTIONS="nocheck $$DEB_BUILD_OPTIONS" \
		dpkg-buildpackage --build=binary --build-profiles=nocheck --no-sign
	mv deb/*.deb . && rm -rf deb

clean-local:
	rm -rf deb
CLEANFILES += $(PACKAGE)*_$(VERSION)_*.deb

EXTRA_DIST += debian/changelog debian/control debian/copyright debian/ctrstat.docs \
	debian/ctrstat.lintian-overrides debian/ctrstat.prerm debian/rules debian/source/format
