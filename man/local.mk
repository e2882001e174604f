# The library's pages. Each function that a page's NAME section lists gets a link to it.
dist_man3_MANS = \
	man/ctr_create.3 \
	man/ctr_ebb_branches.3 \
	man/ctr_on_overflow.3 \
	man/ctr_read.3 \
	man/ctr_region_begin.3 \
	man/ctrstat-c++.3 \
	man/ctrstat-fortran.3 \
	man/ctrstat-python.3 \
	man/libctrstat.3

for_each_man_link = for page in $(notdir $(dist_man3_MANS)); do \
	for name in $$(sed -n '/^\.SH NAME/,/ \\-/{/^\./d; s/ \\-.*//; s/,//g; p}' \
	$(srcdir)/man/$$page); do \
	link='$(DESTDIR)$(man3dir)'/$$name.3; [ $$name.3 = $$page ] || $(1) || exit; done; done

.PHONY: install-man-links uninstall-man-links
install-man-links:
	$(call for_each_man_link,ln -sf $$page "$$link")
uninstall-man-links:
	$(call for_each_man_link,rm -f "$$link")
