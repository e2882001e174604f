noinst_LIBRARIES = libcore.a
libcore_a_CFLAGS = $(AM_CFLAGS) $(STRICT_CFLAGS) -fPIC -fvisibility=hidden -fno-math-errno
libcore_a_SOURCES = \
	src/base/arena.c \
	src/base/arena.h \
	src/base/count.c \
	src/base/count.h \
	src/base/cpuset.c \
	src/base/cpuset.h \
	src/base/error.c \
	src/base/error.h \
	src/base/json_file.c \
	src/base/json_file.h \
	src/base/moments.h \
	src/base/records.c \
	src/base/records.h \
	src/base/text.c \
	src/base/text.h \
	src/base/words.c \
	src/base/words.h \
	src/counter/attach.c \
	src/counter/attach.h \
	src/counter/counters.c \
	src/counter/counters.h \
	src/counter/journal.c \
	src/counter/journal.h \
	src/counter/offline.c \
	src/counter/offline.h \
	src/counter/refusal.c \
	src/counter/refusal.h \
	src/counter/rotation.c \
	src/counter/rotation.h \
	src/counter/timekeeper.c \
	src/counter/timekeeper.h \
	src/counter/trial.c \
	src/counter/trial.h \
	src/counter/window.c \
	src/counter/window.h \
	src/counter/witness.c \
	src/counter/witness.h \
	src/event/builtin.c \
	src/event/builtin.h \
	src/event/catalog.c \
	src/event/catalog.h \
	src/event/catalog_export.c \
	src/event/catalog_file.c \
	src/event/catalog_file.h \
	src/event/circles.c \
	src/event/code.c \
	src/event/definition.c \
	src/event/definition.h \
	src/event/derive.c \
	src/event/derive.h \
	src/event/domain.c \
	src/event/domain.h \
	src/event/event.c \
	src/event/event.h \
	src/event/filter.c \
	src/event/filter.h \
	src/event/find.c \
	src/event/find.h \
	src/event/formula.c \
	src/event/formula.h \
	src/event/generic.c \
	src/event/generic.h \
	src/event/hardware.c \
	src/event/hardware.h \
	src/event/libpfm.c \
	src/event/libpfm.h \
	src/event/model.c \
	src/event/model.h \
	src/event/modifiers.c \
	src/event/modifiers.h \
	src/event/native.c \
	src/event/papi_file.c \
	src/event/resolve.c \
	src/event/resolve.h \
	src/event/settings.c \
	src/event/settings.h \
	src/event/simulated.c \
	src/event/simulated.h \
	src/event/source.c \
	src/event/source.h \
	src/event/spec.c \
	src/event/spec.h \
	src/event/sweep.c \
	src/event/sweep.h \
	src/event/sysfs.c \
	src/event/table.c \
	src/event/table.h \
	src/event/tracepoint.c \
	src/event/watch.c \
	src/explain/plan.c \
	src/explain/plan.h \
	src/format/calls.c \
	src/format/calls.h \
	src/format/changes.c \
	src/format/changes.h \
	src/format/columns.c \
	src/format/columns.h \
	src/format/csv.c \
	src/format/escape.c \
	src/format/escape.h \
	src/format/exposition.c \
	src/format/exposition.h \
	src/format/fields.c \
	src/format/fields.h \
	src/format/format.c \
	src/format/format.h \
	src/format/gnuplot.c \
	src/format/grid.c \
	src/format/grid.h \
	src/format/html/axis.c \
	src/format/html/axis.h \
	src/format/html/boxes.c \
	src/format/html/changes.c \
	src/format/html/counts.c \
	src/format/html/html.c \
	src/format/html/markup.c \
	src/format/html/markup.h \
	src/format/html/parts.h \
	src/format/html/plot.c \
	src/format/html/plot.h \
	src/format/html/ranks.c \
	src/format/html/runs.c \
	src/format/html/scopes.c \
	src/format/html/split.c \
	src/format/html/split.h \
	src/format/html/style.c \
	src/format/html/style.h \
	src/format/html/tasks.c \
	src/format/html/timeline.c \
	src/format/imbalance.c \
	src/format/imbalance.h \
	src/format/json.c \
	src/format/jsonkit.c \
	src/format/jsonkit.h \
	src/format/markdown.c \
	src/format/matrix.c \
	src/format/matrix.h \
	src/format/message.c \
	src/format/message.h \
	src/format/number.c \
	src/format/number.h \
	src/format/output.c \
	src/format/output.h \
	src/format/page.c \
	src/format/page.h \
	src/format/perf_csv.c \
	src/format/perf_json.c \
	src/format/perf_lines.c \
	src/format/perf_lines.h \
	src/format/perf_metrics.c \
	src/format/perf_table.c \
	src/format/prometheus.c \
	src/format/saved.c \
	src/format/saved.h \
	src/format/saved_rows.c \
	src/format/saved_rows.h \
	src/format/scatter.c \
	src/format/scatter.h \
	src/format/sparkline.c \
	src/format/sparkline.h \
	src/format/summary.c \
	src/format/summary.h \
	src/format/table.c \
	src/format/tree.c \
	src/format/tree.h \
	src/job/attachment.c \
	src/job/attachment.h \
	src/job/board.h \
	src/job/cgroups.c \
	src/job/cgroups.h \
	src/job/job.c \
	src/job/job.h \
	src/job/layout.c \
	src/job/layout.h \
	src/job/places.c \
	src/job/places.h \
	src/job/splits.c \
	src/job/splits.h \
	src/list/answer.c \
	src/list/answer.h \
	src/list/decode.c \
	src/list/describe.c \
	src/list/describe.h \
	src/list/encode.c \
	src/list/entry.c \
	src/list/entry.h \
	src/list/events.c \
	src/list/gather.c \
	src/list/gather.h \
	src/list/pattern.c \
	src/list/pattern.h \
	src/list/pmus.c \
	src/list/probe.c \
	src/list/probe.h \
	src/list/request.h \
	src/list/sheet.c \
	src/list/sheet.h \
	src/list/show.h \
	src/list/show_json.c \
	src/list/show_text.c \
	src/list/syntax.c \
	src/list/syntax.h \
	src/list/view.c \
	src/list/view.h \
	src/machine/access.c \
	src/machine/access.h \
	src/machine/arm.c \
	src/machine/arm.h \
	src/machine/cgroup.c \
	src/machine/cgroup.h \
	src/machine/machine.c \
	src/machine/machine.h \
	src/machine/pmu.c \
	src/machine/pmu.h \
	src/machine/tasks.c \
	src/machine/tasks.h \
	src/machine/topology.c \
	src/machine/topology.h \
	src/machine/tracefs.c \
	src/machine/tracefs.h \
	src/plan/attributes.c \
	src/plan/bank.c \
	src/plan/bank.h \
	src/plan/clocks.c \
	src/plan/fewest.c \
	src/plan/fit.c \
	src/plan/gather.c \
	src/plan/match.c \
	src/plan/match.h \
	src/plan/pack.c \
	src/plan/plan.c \
	src/plan/plan.h \
	src/plan/planner.h \
	src/plan/sites.c \
	src/result/balance.c \
	src/result/balance.h \
	src/result/comparison.c \
	src/result/comparison.h \
	src/result/cutoff.c \
	src/result/cutoff.h \
	src/result/envelope.c \
	src/result/envelope.h \
	src/result/family.c \
	src/result/family.h \
	src/result/gate.c \
	src/result/gate.h \
	src/result/merge.c \
	src/result/merge.h \
	src/result/merge_cell.c \
	src/result/merge_cell.h \
	src/result/merge_choose.c \
	src/result/merge_totals.c \
	src/result/overall.c \
	src/result/overall.h \
	src/result/ranks.c \
	src/result/ranks.h \
	src/result/ratios.c \
	src/result/ratios.h \
	src/result/repeats.c \
	src/result/repeats.h \
	src/result/report.c \
	src/result/report.h \
	src/result/scope.c \
	src/result/scope.h \
	src/result/series.c \
	src/result/series.h \
	src/result/spread.c \
	src/result/spread.h \
	src/result/statistics.c \
	src/result/statistics.h \
	src/result/student.c \
	src/result/student.h \
	src/result/tally.c \
	src/result/tally.h \
	src/run/await.c \
	src/run/await.h \
	src/run/breakdown.c \
	src/run/breakdown.h \
	src/run/census.c \
	src/run/census.h \
	src/run/chore.c \
	src/run/chore.h \
	src/run/control.c \
	src/run/control.h \
	src/run/execution.c \
	src/run/execution.h \
	src/run/experiment.c \
	src/run/experiment.h \
	src/run/harvest.c \
	src/run/harvest.h \
	src/run/input.c \
	src/run/input.h \
	src/run/launcher.c \
	src/run/launcher.h \
	src/run/losses.c \
	src/run/losses.h \
	src/run/measure.c \
	src/run/measure.h \
	src/run/posting.c \
	src/run/posting.h \
	src/run/regions.c \
	src/run/regions.h \
	src/run/simulation.c \
	src/run/simulation.h \
	src/run/surroundings.c \
	src/run/surroundings.h \
	src/run/target.c \
	src/run/target.h \
	src/run/ticker.h \
	src/run/warnings.c \
	src/run/warnings.h \
	src/run/yielding.c \
	src/run/yielding.h \
	src/simulate/folder.c \
	src/simulate/folder.h \
	src/simulate/log.c \
	src/simulate/log.h \
	src/simulate/outcome.c \
	src/simulate/outcome.h \
	src/simulate/profile.c \
	src/simulate/profile.h \
	src/simulate/valgrind.c \
	src/simulate/valgrind.h \
	src/sys/file.c \
	src/sys/file.h \
	src/sys/perf.c \
	src/sys/perf.h \
	src/sys/process.c \
	src/sys/process.h

# The assembler includes these, which the compiler's dependency lists don't show.
preset_tables = \
	src/event/tables/amd.txt \
	src/event/tables/arm.txt \
	src/event/tables/cachegrind.txt \
	src/event/tables/intel.txt \
	src/event/tables/metrics.txt \
	src/event/tables/power.txt \
	src/event/tables/presets.txt \
	src/event/tables/uncore/sweeps.txt
AM_CPPFLAGS += -DTABLES_FOLDER='"$(top_srcdir)/src/event/tables"'
src/event/libcore_a-builtin.$(OBJEXT): $(preset_tables)
EXTRA_DIST += $(preset_tables)

bin_PROGRAMS = ctrstat ctrlist

ctrstat_CFLAGS = $(libcore_a_CFLAGS)
ctrstat_LDADD = libcore.a $(JANSSON_LIBS)
ctrstat_SOURCES = \
	src/cmd/ctrstat.c \
	src/cmd/ctrstat_hidden.c \
	src/cmd/ctrstat_options.c \
	src/cmd/ctrstat_options.h \
	src/cmd/ctrstat_perf.c \
	src/cmd/ctrstat_perf.h \
	src/cmd/ctrstat_refused.c \
	src/cmd/ctrstat_repeat.c \
	src/cmd/ctrstat_report.c \
	src/cmd/ctrstat_what.c \
	src/cmd/ctrstat_when.c \
	src/cmd/ctrstat_where.c \
	src/cmd/format_options.c \
	src/cmd/format_options.h \
	src/cmd/sheet.c \
	src/cmd/sheet.h \
	src/cmd/options.c \
	src/cmd/options.h

# Under the name perf, ctrstat stands in for perf stat. The link has a folder to itself.
all-local: libexec/perf
libexec/perf:
	$(AM_V_GEN)$(MKDIR_P) libexec && ln -sf ../ctrstat$(EXEEXT) $@
CLEANFILES += libexec/perf

install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(pkglibexecdir)'
	ln -sfr '$(DESTDIR)$(bindir)'/"$$(echo ctrstat | sed '$(transform)')$(EXEEXT)" \
		'$(DESTDIR)$(pkglibexecdir)/perf'

uninstall-hook:
	rm -f '$(DESTDIR)$(pkglibexecdir)/perf'

ctrlist_CFLAGS = $(libcore_a_CFLAGS)
ctrlist_LDADD = $(ctrstat_LDADD)
ctrlist_SOURCES = \
	src/cmd/ctrlist.c \
	src/cmd/ctrlist_options.c \
	src/cmd/ctrlist_options.h \
	src/cmd/options.c \
	src/cmd/options.h

bin_PROGRAMS += ctrreport
ctrreport_CFLAGS = $(libcore_a_CFLAGS)
ctrreport_LDADD = $(ctrstat_LDADD)
ctrreport_SOURCES = \
	src/cmd/ctrreport.c \
	src/cmd/ctrreport_options.c \
	src/cmd/ctrreport_options.h \
	src/cmd/format_options.c \
	src/cmd/format_options.h \
	src/cmd/options.c \
	src/cmd/options.h \
	src/cmd/sheet.c \
	src/cmd/sheet.h
