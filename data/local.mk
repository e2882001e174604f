# Catalogs: the event tables of CPUs that the host's libpfm4 was built without.

catalogdir = $(pkgdatadir)/catalogs
dist_catalog_DATA = \
	data/catalogs/power8.json \
	data/catalogs/power9.json \
	data/catalogs/power10.json

# Uninstalled programs look in a folder beside themselves.
noinst_DATA = catalogs/stamp
catalogs/stamp: $(dist_catalog_DATA)
	$(AM_V_GEN)$(MKDIR_P) catalogs && cp -f $(dist_catalog_DATA:%=$(srcdir)/%) catalogs && touch $@
CLEANFILES += catalogs/stamp catalogs/*.json

# Full catalogs hold the vendors' descriptions, so they are made on request and not distributed.
.PHONY: catalogs
catalogs: all
	$(srcdir)/scripts/catalogs full catalogs ./ctrlist

install-data-local:
	for file in catalogs/*.full.json; do \
	  test ! -f "$$file" || \
	    { $(MKDIR_P) "$(DESTDIR)$(catalogdir)" && $(INSTALL_DATA) "$$file" "$(DESTDIR)$(catalogdir)"; } || exit; \
	done

uninstall-local:
	rm -f "$(DESTDIR)$(catalogdir)"/*.full.json
