# Catalogs: libpfm4's tables for POWER, and perf's names for current CPUs. scripts/catalogs makes both.

catalogdir = $(pkgdatadir)/catalogs
dist_catalog_DATA = \
	data/catalogs/power8.json \
	data/catalogs/power9.json \
	data/catalogs/power10.json

cpucatalogdir = $(catalogdir)/cpus
dist_cpucatalog_DATA = \
	data/catalogs/cpus/alderlake.json \
	data/catalogs/cpus/alderlaken.json \
	data/catalogs/cpus/amdzen1.json \
	data/catalogs/cpus/amdzen2.json \
	data/catalogs/cpus/amdzen3.json \
	data/catalogs/cpus/amdzen4.json \
	data/catalogs/cpus/amdzen5.json \
	data/catalogs/cpus/amdzen6.json \
	data/catalogs/cpus/arrowlake.json \
	data/catalogs/cpus/broadwell.json \
	data/catalogs/cpus/broadwellde.json \
	data/catalogs/cpus/broadwellx.json \
	data/catalogs/cpus/cascadelakex.json \
	data/catalogs/cpus/clearwaterforest.json \
	data/catalogs/cpus/elkhartlake.json \
	data/catalogs/cpus/emeraldrapids.json \
	data/catalogs/cpus/grandridge.json \
	data/catalogs/cpus/graniterapids.json \
	data/catalogs/cpus/haswell.json \
	data/catalogs/cpus/haswellx.json \
	data/catalogs/cpus/icelake.json \
	data/catalogs/cpus/icelakex.json \
	data/catalogs/cpus/lunarlake.json \
	data/catalogs/cpus/meteorlake.json \
	data/catalogs/cpus/neoverse-n1.json \
	data/catalogs/cpus/neoverse-n2-v2.json \
	data/catalogs/cpus/neoverse-n3.json \
	data/catalogs/cpus/neoverse-v1.json \
	data/catalogs/cpus/neoverse-v3.json \
	data/catalogs/cpus/novalake.json \
	data/catalogs/cpus/pantherlake.json \
	data/catalogs/cpus/power10.json \
	data/catalogs/cpus/power9.json \
	data/catalogs/cpus/rocketlake.json \
	data/catalogs/cpus/sapphirerapids.json \
	data/catalogs/cpus/sierraforest.json \
	data/catalogs/cpus/skylake.json \
	data/catalogs/cpus/skylakex.json \
	data/catalogs/cpus/snowridgex.json \
	data/catalogs/cpus/tigerlake.json

# Uninstalled programs look in a directory beside themselves.
noinst_DATA = catalogs/stamp
catalogs/stamp: $(dist_catalog_DATA) $(dist_cpucatalog_DATA)
	$(AM_V_GEN)$(MKDIR_P) catalogs/cpus && \
	  cp -f $(dist_catalog_DATA:%=$(srcdir)/%) catalogs && \
	  cp -f $(dist_cpucatalog_DATA:%=$(srcdir)/%) catalogs/cpus && touch $@
CLEANFILES += catalogs/stamp catalogs/*.json catalogs/cpus/*.json catalogs/full/*.json

# Full catalogs hold the vendors' descriptions and metrics, so they are made on request and not
# distributed. LINUX=DIRECTORY names a source tree, in place of Debian's newest.
.PHONY: catalogs libpfm-catalogs
catalogs: all
	$(srcdir)/scripts/catalogs linux-full catalogs/full ./ctrlist $(LINUX)
libpfm-catalogs: all
	$(srcdir)/scripts/catalogs full catalogs ./ctrlist

install-data-local:
	for file in catalogs/*.full.json catalogs/full/*.json; do \
	  test ! -f "$$file" || { \
	    $(MKDIR_P) "$$(dirname "$(DESTDIR)$(pkgdatadir)/$$file")" && \
	    $(INSTALL_DATA) "$$file" "$(DESTDIR)$(pkgdatadir)/$$file"; } || exit; \
	done

uninstall-local:
	rm -f "$(DESTDIR)$(catalogdir)"/*.full.json "$(DESTDIR)$(catalogdir)"/full/*.json
