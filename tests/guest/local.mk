# Workloads whose instruction counts are exact. They have no C library, so nothing runs before
# _start. tests/guest/run puts them on the guest's PATH.
if ARCH_AARCH64
guest_workloads = \
	tests/guest/workloads/aarch64/exact-forks \
	tests/guest/workloads/aarch64/exact-long \
	tests/guest/workloads/aarch64/exact-loop

$(guest_workloads): $(guest_workloads:=.S) tests/guest/workloads/aarch64/spin.inc
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(CCAS) -nostdlib -static -o $@ $(srcdir)/$@.S
endif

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
