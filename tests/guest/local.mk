# Workloads whose instruction counts are exact. They have no C library, so nothing runs before
# _start. tests/guest/run puts them on the guest's PATH.
if ARCH_AARCH64
guest_workload_folder = tests/guest/workloads/aarch64
guest_own_workloads = exact-brood exact-halves exact-shares
endif
if ARCH_X86_64
guest_workload_folder = tests/guest/workloads/x86_64
guest_own_workloads = exact-halves exact-hops exact-pulse exact-shares pulse-at-syscalls
endif
if ARCH_PPC64LE
guest_workload_folder = tests/guest/workloads/powerpc64le
endif
guest_workloads = $(foreach name,exact-forks exact-long exact-loop $(guest_own_workloads),$(guest_workload_folder:=/$(name)))

$(guest_workloads): $(guest_workloads:=.S) $(guest_workload_folder:=/spin.inc) tests/guest/plugin/planted.h \
	tests/guest/workloads/functions.inc
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(CCAS) -nostdlib -static -o $@ $(srcdir)/$@.S

# Programs in C. They may use the library, which the guest has installed.
guest_c_programs = \
	tests/guest/workloads/regions \
	tests/guest/workloads/restless \
	tests/guest/workloads/self \
	tests/guest/workloads/team

if ARCH_PPC64LE
guest_c_programs += tests/guest/workloads/ebb
endif
tests/guest/workloads/ebb: tests/guest/workloads/powerpc64le/registers.S

$(guest_c_programs): %: %.c libctrstat.la
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) -D_GNU_SOURCE -O2 -Wall -Wextra -pthread -I$(srcdir)/src -o $@ $(filter %.c %.S,$^) \
		-L.libs -lctrstat -Wl,--allow-shlib-undefined -Wl,-z,now $(LDFLAGS) $(SHARED_JANSSON_LIBS)

guest_preloads = \
	tests/guest/workloads/held-up.so \
	tests/guest/workloads/host-only.so \
	tests/guest/workloads/interruptions.so

$(guest_preloads): %.so: %.c
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) -D_GNU_SOURCE -O2 -Wall -Wextra -shared -fPIC -o $@ $<

.PHONY: guest-workloads
guest-workloads: $(guest_workloads) $(guest_c_programs) $(guest_preloads)

CLEANFILES += $(guest_workloads) $(guest_c_programs) $(guest_preloads)
EXTRA_DIST += \
	tests/guest/arm-library.bats \
	tests/guest/arm-multiplex.bats \
	tests/guest/arm-new-kernel.bats \
	tests/guest/arm.bats \
	tests/guest/catalogs.bats \
	tests/guest/functions.jq \
	tests/guest/helpers.bash \
	tests/guest/inside \
	tests/guest/lib \
	tests/guest/machines \
	tests/guest/plugin \
	tests/guest/metrics-oracle.bats \
	tests/guest/power9-ebb.bats \
	tests/guest/power9-fitting.bats \
	tests/guest/power9.bats \
	tests/guest/run \
	tests/guest/runner.bats \
	tests/guest/workloads \
	tests/guest/x86-amd.bats \
	tests/guest/x86-hybrid.bats \
	tests/guest/x86-intel.bats \
	tests/guest/x86-uncore.bats \
	tests/guest/x86.bash
