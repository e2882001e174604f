# Workloads whose instruction counts are exact. They have no C library, so nothing runs before
# _start. tests/guest/run puts them on the guest's PATH.
if ARCH_AARCH64
guest_workloads = tests/guest/workloads/exact-forks tests/guest/workloads/exact-loop
endif
guest_workload_sources = $(srcdir)/tests/guest/workloads/$(host_cpu)

$(guest_workloads): $(guest_workload_sources)/spin.inc \
		$(guest_workload_sources)/exact-forks.S $(guest_workload_sources)/exact-loop.S
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(CCAS) -nostdlib -static -o $@ $(guest_workload_sources)/$(@F).S

.PHONY: guest-workloads
guest-workloads: $(guest_workloads)

CLEANFILES += $(guest_workloads)
EXTRA_DIST += \
	tests/guest/arm.bats \
	tests/guest/cross.bats \
	tests/guest/helpers.bash \
	tests/guest/inside \
	tests/guest/lib \
	tests/guest/machines \
	tests/guest/run \
	tests/guest/runner.bats \
	tests/guest/workloads
