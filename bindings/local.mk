# libctrstat for C++, Fortran, Python and CMake.

# The Fortran source is installed in every build, for compilers that cannot read our .mod file.
include_HEADERS += bindings/cxx/ctrstat.hpp bindings/fortran/ctrstat.f90

# The module's code is a static library of its own, so that libctrstat needs no Fortran runtime.
fortrandir = $(pkglibdir)/fortran
fortran_pc_source = bindings/fortran/ctrstat-fortran.pc.in
EXTRA_DIST += $(fortran_pc_source)
CLEANFILES += bindings/fortran/ctrstat.o bindings/fortran/ctrstat.mod
if HAVE_FORTRAN
lib_LIBRARIES = libctrstat_fortran.a
libctrstat_fortran_a_SOURCES =
libctrstat_fortran_a_LIBADD = bindings/fortran/ctrstat.o
fortran_DATA = bindings/fortran/ctrstat.mod
endif

# Every compiler writes the .mod file in its working directory, but their options for it differ.
bindings/fortran/ctrstat.o: bindings/fortran/ctrstat.f90
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)cd $(@D) && $(FC) $(STRICT_FCFLAGS) $(FCFLAGS) -fPIC -c \
		$(if $(filter /%,$<),$<,../../$<)
bindings/fortran/ctrstat.mod: bindings/fortran/ctrstat.o ;

python_sources = \
	bindings/python/ctrstat/__init__.py \
	bindings/python/ctrstat/_errors.py \
	bindings/python/ctrstat/_event_set.py \
	bindings/python/ctrstat/_library.py \
	bindings/python/ctrstat/_region.py \
	bindings/python/ctrstat/py.typed
EXTRA_DIST += $(python_sources) bindings/python/site_directory.py
pythonpackagedir = $(pythondir)/ctrstat
python_library_link = $(DESTDIR)$(pythonpackagedir)/libctrstat.so.0
if HAVE_PYTHON
pythonpackage_DATA = $(python_sources)
endif

# Like ctrstat.pc, CMake's files are written as they are installed.
cmakedir = $(libdir)/cmake/ctrstat
cmake_files = ctrstatConfig.cmake ctrstatConfigVersion.cmake
EXTRA_DIST += bindings/cmake/ctrstatConfig.cmake.in bindings/cmake/ctrstatConfigVersion.cmake.in

# $(call installed_path,FROM,TO) is the relative path between two directories of the install.
installed_path = $$(realpath -m --relative-to='$(DESTDIR)$(1)' '$(DESTDIR)$(2)')

.PHONY: install-bindings uninstall-bindings
install-bindings:
	$(MKDIR_P) '$(DESTDIR)$(cmakedir)'
	for name in $(cmake_files); do \
	  file='$(DESTDIR)$(cmakedir)'/$$name; rm -f "$$file"; \
	  sed -e 's|%VERSION%|$(VERSION)|' \
	    -e "s|%LIBDIR%|$(call installed_path,$(cmakedir),$(libdir))|" \
	    -e "s|%INCLUDEDIR%|$(call installed_path,$(cmakedir),$(includedir))|" \
	    $(srcdir)/bindings/cmake/$$name.in >"$$file" && chmod 644 "$$file" || exit; \
	done
if HAVE_FORTRAN
	$(call install_pc,$(fortran_pc_source))
endif
if HAVE_PYTHON
	ln -sf "$(call installed_path,$(pythonpackagedir),$(libdir))/libctrstat.so.0" \
		'$(python_library_link)'
endif

uninstall-bindings:
	for name in $(cmake_files); do rm -f '$(DESTDIR)$(cmakedir)'/$$name; done
	rm -f '$(call installed_pc,$(fortran_pc_source))'
if HAVE_PYTHON
	rm -rf '$(python_library_link)' '$(DESTDIR)$(pythonpackagedir)/__pycache__'
endif
