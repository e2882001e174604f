noinst_LIBRARIES = libcore.a
libcore_a_CFLAGS = $(AM_CFLAGS) $(STRICT_CFLAGS) -fPIC -fvisibility=hidden -fno-math-errno \
	-fstack-protector-strong -fstack-clash-protection
libcore_a_SOURCES = \
	src/base/arena.c \
	src/base/arena.h \
	src/base/bounded_regex.c \
	src/base/bounded_regex.h \
	src/base/count.c \
	src/base/count.h \
	src/base/cpuset.c \
	src/base/cpuset.h \
	src/base/csv_reader.c \
	src/base/csv_reader.h \
	src/base/environment.c \
	src/base/environment.h \
	src/base/error.c \
	src/base/error.h \
	src/base/json_reader.c \
	src/base/json_reader.h \
	src/base/running_stats.h \
	src/base/secrets.c \
	src/base/secrets.h \
	src/base/shell_split.c \
	src/base/shell_split.h \
	src/base/text.c \
	src/base/text.h \
	src/counter/attach.c \
	src/counter/attach.h \
	src/counter/counters.c \
	src/counter/counters.h \
	src/counter/detach_watch.c \
	src/counter/detach_watch.h \
	src/counter/enabled_time.c \
	src/counter/enabled_time.h \
	src/counter/multiplex.c \
	src/counter/multiplex.h \
	src/counter/open.c \
	src/counter/open.h \
	src/counter/owner_thread.c \
	src/counter/owner_thread.h \
	src/counter/probe.c \
	src/counter/probe.h \
	src/counter/record_queue.c \
	src/counter/record_queue.h \
	src/counter/ring_buffer.c \
	src/counter/ring_buffer.h \
	src/counter/sideband.c \
	src/counter/sideband.h \
	src/event/breakpoint.c \
	src/event/domain.c \
	src/event/domain.h \
	src/event/event.c \
	src/event/event.h \
	src/event/filter.c \
	src/event/filter.h \
	src/event/find.c \
	src/event/find.h \
	src/event/generic.c \
	src/event/generic.h \
	src/event/simulated.c \
	src/event/simulated.h \
	src/event/source.h \
	src/event/spec.c \
	src/event/spec.h \
	src/event/sysfs.c \
	src/event/terms.c \
	src/event/terms.h \
	src/event/tracepoint.c \
	src/event/vendor_names.c \
	src/explain/encoding.c \
	src/explain/encoding.h \
	src/explain/plan.c \
	src/explain/plan.h \
	src/expr/formula.c \
	src/expr/formula.h \
	src/format/csv.c \
	src/format/format.c \
	src/format/format.h \
	src/format/gnuplot.c \
	src/format/html/breakdowns.c \
	src/format/html/diff.c \
	src/format/html/html.c \
	src/format/html/html.h \
	src/format/html/markup.c \
	src/format/html/plot.c \
	src/format/html/plot.h \
	src/format/html/runs.c \
	src/format/html/scope_chart.c \
	src/format/html/timeline.c \
	src/format/json.c \
	src/format/markdown.c \
	src/format/parts/counts.c \
	src/format/parts/counts.h \
	src/format/parts/diff.c \
	src/format/parts/diff.h \
	src/format/parts/matrix.c \
	src/format/parts/parts.h \
	src/format/parts/regions.c \
	src/format/parts/runs.c \
	src/format/parts/summary.c \
	src/format/parts/tree.c \
	src/format/perf/csv.c \
	src/format/perf/json.c \
	src/format/perf/lines.c \
	src/format/perf/lines.h \
	src/format/perf/table.c \
	src/format/prometheus.c \
	src/format/saved/intervals.c \
	src/format/saved/intervals.h \
	src/format/saved/members.c \
	src/format/saved/members.h \
	src/format/saved/reader.h \
	src/format/saved/rows.c \
	src/format/saved/rows.h \
	src/format/saved/saved.c \
	src/format/saved/saved.h \
	src/format/table.c \
	src/job/cgroups.c \
	src/job/cgroups.h \
	src/job/counting.c \
	src/job/counting.h \
	src/job/job.c \
	src/job/job.h \
	src/job/region_shm.h \
	src/job/region_socket.c \
	src/job/region_socket.h \
	src/job/rows.c \
	src/job/rows.h \
	src/job/scopes.c \
	src/job/scopes.h \
	src/list/decode.c \
	src/list/encode.c \
	src/list/events.c \
	src/list/export.c \
	src/list/export.h \
	src/list/gather.c \
	src/list/list.c \
	src/list/list.h \
	src/list/listing.h \
	src/list/pattern.c \
	src/list/pmus.c \
	src/list/print.c \
	src/list/print.h \
	src/list/show.c \
	src/machine/access.c \
	src/machine/access.h \
	src/machine/cgroup.c \
	src/machine/cgroup.h \
	src/machine/machine.c \
	src/machine/machine.h \
	src/machine/pmu.c \
	src/machine/pmu.h \
	src/machine/reach.c \
	src/machine/reach.h \
	src/machine/tasks.c \
	src/machine/tasks.h \
	src/machine/topology.c \
	src/machine/topology.h \
	src/machine/tracefs.c \
	src/machine/tracefs.h \
	src/metric/builtin.c \
	src/metric/builtin.h \
	src/metric/definition.c \
	src/metric/definition.h \
	src/metric/expand.c \
	src/metric/expand.h \
	src/metric/groups.c \
	src/metric/groups.h \
	src/metric/papi_file.c \
	src/metric/resolve.c \
	src/metric/resolve.h \
	src/metric/shadow.c \
	src/metric/shadow.h \
	src/metric/sweep.c \
	src/metric/sweep.h \
	src/plan/candidates.c \
	src/plan/candidates.h \
	src/plan/clocks.c \
	src/plan/conflict.c \
	src/plan/fit.c \
	src/plan/grouping.c \
	src/plan/match.c \
	src/plan/match.h \
	src/plan/open_args.c \
	src/plan/pack.c \
	src/plan/plan.c \
	src/plan/plan.h \
	src/plan/planner.h \
	src/plan/pmu_counters.c \
	src/plan/pmu_counters.h \
	src/print/columns.c \
	src/print/columns.h \
	src/print/descriptor.c \
	src/print/descriptor.h \
	src/print/escape.c \
	src/print/escape.h \
	src/print/json_util.c \
	src/print/json_util.h \
	src/print/message.c \
	src/print/message.h \
	src/print/number.c \
	src/print/number.h \
	src/print/output.c \
	src/print/output.h \
	src/print/permissions.c \
	src/print/permissions.h \
	src/print/report_file.c \
	src/print/report_file.h \
	src/print/side_file.c \
	src/print/side_file.h \
	src/print/spool.c \
	src/print/spool.h \
	src/print/writer.c \
	src/print/writer.h \
	src/result/aggregate.c \
	src/result/aggregate.h \
	src/result/box_imbalance.c \
	src/result/box_imbalance.h \
	src/result/comparison.c \
	src/result/comparison.h \
	src/result/downsample.c \
	src/result/downsample.h \
	src/result/gate.c \
	src/result/intervals.c \
	src/result/intervals.h \
	src/result/likeness.c \
	src/result/likeness.h \
	src/result/merge.c \
	src/result/merge.h \
	src/result/merge_overlap.c \
	src/result/merge_totals.c \
	src/result/noise.c \
	src/result/noise.h \
	src/result/ranks.c \
	src/result/ranks.h \
	src/result/repeats.c \
	src/result/repeats.h \
	src/result/report.c \
	src/result/report.h \
	src/result/scope.c \
	src/result/scope.h \
	src/result/split.c \
	src/result/split.h \
	src/result/statistics.c \
	src/result/statistics.h \
	src/result/task_tree.c \
	src/result/task_tree.h \
	src/result/threshold.c \
	src/result/threshold.h \
	src/run/attachment.c \
	src/run/attachment.h \
	src/run/collector.h \
	src/run/control.c \
	src/run/control.h \
	src/run/coverage.c \
	src/run/coverage.h \
	src/run/execution.c \
	src/run/execution.h \
	src/run/measurement.c \
	src/run/measurement.h \
	src/run/mpi_env.c \
	src/run/mpi_env.h \
	src/run/pass_work.c \
	src/run/pass_work.h \
	src/run/process_state.c \
	src/run/process_state.h \
	src/run/reap_check.c \
	src/run/reap_check.h \
	src/run/regions/contention.c \
	src/run/regions/regions.c \
	src/run/regions/regions.h \
	src/run/regions/shm_collect.c \
	src/run/regions/shm_create.c \
	src/run/regions/shm_serve.c \
	src/run/repeat.c \
	src/run/repeat.h \
	src/run/run_request.h \
	src/run/stdin_replay.c \
	src/run/stdin_replay.h \
	src/run/tasks/breakdown.c \
	src/run/tasks/task_table.c \
	src/run/tasks/task_table.h \
	src/run/valgrind/command.c \
	src/run/valgrind/profile.c \
	src/run/valgrind/profile.h \
	src/run/valgrind/simulation.c \
	src/run/valgrind/tmpdir.c \
	src/run/valgrind/totals.c \
	src/run/valgrind/totals.h \
	src/run/valgrind/valgrind.h \
	src/run/wait.c \
	src/run/wait.h \
	src/run/warnings.c \
	src/run/workload.c \
	src/run/workload.h \
	src/sys/arch/counters.h \
	src/sys/file.c \
	src/sys/file.h \
	src/sys/perf.c \
	src/sys/perf.h \
	src/sys/process.c \
	src/sys/process.h \
	src/vendor/catalog.c \
	src/vendor/catalog.h \
	src/vendor/catalog_file.c \
	src/vendor/catalog_file.h \
	src/vendor/cpu_catalog.h \
	src/vendor/cpu_models.c \
	src/vendor/cpu_models.h \
	src/vendor/errata.c \
	src/vendor/event_table.c \
	src/vendor/event_table.h \
	src/vendor/libpfm.c \
	src/vendor/libpfm.h \
	src/vendor/pmu_rules.c \
	src/vendor/pmu_rules.h \
	src/vendor/types.h \
	src/vendor/x86_constraints.c \
	src/vendor/x86_constraints.h

# The assembler includes these, which the compiler's dependency lists don't show.
preset_tables = \
	src/metric/tables/amd.txt \
	src/metric/tables/arm.txt \
	src/metric/tables/cachegrind.txt \
	src/metric/tables/groups.txt \
	src/metric/tables/intel.txt \
	src/metric/tables/metrics.txt \
	src/metric/tables/power.txt \
	src/metric/tables/presets.txt \
	src/metric/tables/topdown/amd.txt \
	src/metric/tables/topdown/arm.txt \
	src/metric/tables/topdown/intel.txt \
	src/metric/tables/topdown/nodes.txt \
	src/metric/tables/topdown/power.txt \
	src/metric/tables/uncore/sweeps.txt
AM_CPPFLAGS += -DTABLES_DIRECTORY='"$(top_srcdir)/src/metric/tables"'
src/metric/libcore_a-builtin.$(OBJEXT): $(preset_tables)
EXTRA_DIST += $(preset_tables)

bin_PROGRAMS = ctrstat ctrlist

ctrstat_CFLAGS = $(libcore_a_CFLAGS)
ctrstat_LDADD = libcore.a $(JANSSON_LIBS)
ctrstat_SOURCES = \
	src/cmd/ctrstat.c \
	src/cmd/ctrstat_conflicts.c \
	src/cmd/ctrstat_hidden.c \
	src/cmd/ctrstat_options.c \
	src/cmd/ctrstat_options.h \
	src/cmd/ctrstat_perf.c \
	src/cmd/ctrstat_refused.c \
	src/cmd/ctrstat_repeat.c \
	src/cmd/ctrstat_report.c \
	src/cmd/ctrstat_topdown.c \
	src/cmd/ctrstat_what.c \
	src/cmd/ctrstat_when.c \
	src/cmd/ctrstat_where.c \
	src/cmd/sink.c \
	src/cmd/sink.h \
	src/cmd/options.c \
	src/cmd/options.h

# Under the name perf, ctrstat stands in for perf stat. The link has a directory to itself.
all-local: libexec/perf
libexec/perf:
	$(AM_V_GEN)$(MKDIR_P) libexec && ln -sf ../ctrstat$(EXEEXT) $@
CLEANFILES += libexec/perf

install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(pkglibexecdir)'
	ln -sfr '$(DESTDIR)$(bindir)'/"$$(echo ctrstat | sed '$(transform)')$(EXEEXT)" \
		'$(DESTDIR)$(pkglibexecdir)/perf'

.PHONY: uninstall-perf-link
uninstall-perf-link:
	rm -f '$(DESTDIR)$(pkglibexecdir)/perf'

ctrlist_CFLAGS = $(libcore_a_CFLAGS)
ctrlist_LDADD = $(ctrstat_LDADD)
ctrlist_SOURCES = \
	src/cmd/ctrlist.c \
	src/cmd/options.c \
	src/cmd/options.h

bin_PROGRAMS += ctrreport
ctrreport_CFLAGS = $(libcore_a_CFLAGS)
ctrreport_LDADD = $(ctrstat_LDADD)
ctrreport_SOURCES = \
	src/cmd/ctrreport.c \
	src/cmd/options.c \
	src/cmd/options.h \
	src/cmd/sink.c \
	src/cmd/sink.h
