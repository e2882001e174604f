/* ctrreport: shows, compares and merges saved reports. */
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

#include "cmd/ctrreport_options.h"
#include "cmd/outlet.h"
#include "format/saved/saved.h"
#include "print/message.h"
#include "result/merge.h"

struct program {
    struct arena arena;
    struct report_request request;
    struct outlet outlet;
    struct saved files[2];
    struct error error;
};

static int failure(const struct program *self)
{
    message_error(program_invocation_short_name, &self->error);
    return EXIT_ERROR;
}

static bool spares_inputs(struct program *self)
{
    const char *path = self->request.destination.path;
    struct stat output;
    struct stat input;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    EACH (other, self->request.paths)
        if (stat(*other, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return fail(&self->error, ERROR_INVALID, "-o would replace %s, which is being read",
                        *other);
    return true;
}

static int compare(struct program *self, report_list reports, bool is_gate)
{
    struct comparison comparison;
    if (!self->request.format->write_comparison) {
        (void)fail(&self->error, ERROR_INVALID, "a comparison has no %s format",
                   self->request.format->name);
        return failure(self);
    }
    comparison_make(&self->arena, reports, &comparison);
    const enum outcome outcome =
        is_gate ? gate_apply(&self->arena, &comparison, &self->request.limits) : OUTCOME_WITHIN;
    return outlet_write_comparison(&self->outlet, &self->arena, &comparison) ? (int)outcome
                                                                             : EXIT_ERROR;
}

static int show(struct program *self)
{
    struct saved *saved = self->files;
    if (!saved_read(saved, &self->arena, self->request.paths.items[0], &self->error))
        return failure(self);
    if (saved->reports.count > 1)
        return compare(self, saved->reports, false);
    const struct report *report = saved->reports.items;
    /* A launched tree's breakdown is known only at its end. */
    struct style *style = &self->outlet.output.page.style;
    style->names_summary = style->summary || saved->interval_count;
    style->summary |= report->totals.count && !report->attached.count;
    for (size_t i = 0; i < saved->interval_count; i++) {
        SCOPED_ARENA scratch = {0};
        struct interval interval;
        if (!saved_interval(saved, i, &scratch, &interval, &self->error))
            return failure(self);
        if (!outlet_write_interval(&self->outlet, &scratch, report, &interval))
            return EXIT_ERROR;
    }
    return outlet_write_report(&self->outlet, &self->arena, report) ? 0 : EXIT_ERROR;
}

static int diff(struct program *self)
{
    struct report reports[LENGTH(self->files)];
    for (size_t i = 0; i < LENGTH(reports); i++) {
        struct saved *saved = &self->files[i];
        if (!saved_read(saved, &self->arena, self->request.paths.items[i], &self->error))
            return failure(self);
        if (saved->reports.count > 1) {
            (void)fail(&self->error, ERROR_INVALID,
                       "%s is a comparison already; ctrreport show prints it", saved->file.path);
            return failure(self);
        }
        reports[i] = saved->reports.items[0];
        reports[i].interval_ns = 0;
        saved_close(saved);
    }
    return compare(self, (report_list){reports, LENGTH(reports), LENGTH(reports)}, true);
}

static bool add_member(struct program *self, member_list *members, const char *path)
{
    SCOPED_ARENA scratch = {0};
    struct saved *saved = self->files;
    const bool is_added =
        saved_read(saved, &scratch, path, &self->error) &&
        (saved->reports.count == 1 ||
         fail(&self->error, ERROR_INVALID, "%s is a comparison, which can't be merged", path)) &&
        merge_add(&self->arena, members, path, saved->reports.items, &self->error);
    saved_close(saved);
    return is_added;
}

static int merge(struct program *self)
{
    member_list members = {0};
    struct report report;
    EACH (path, self->request.paths)
        if (!add_member(self, &members, *path))
            return failure(self);
    merge_make(&self->arena, members, &report);
    /* A table on standard output carries the warnings itself. */
    if (self->request.destination.path || self->request.format != &table_format)
        EACH (warning, report.warnings)
            message_warning(program_invocation_short_name, *warning);
    return outlet_write_report(&self->outlet, &self->arena, &report) ? 0 : EXIT_ERROR;
}

int main(int argc, char **argv)
{
    struct program self = {0};
    const struct report_request *request = &self.request;
    (void)signal(SIGXFSZ, SIG_IGN);
    ctrreport_options(&self.arena, argc, argv, &self.request);
    const bool is_ready = arena_ok(&self.arena, &self.error) && spares_inputs(&self) &&
                          outlet_open(&self.outlet, &self.arena, request->format, request->style,
                                      request->destination, &self.error);
    const int status = !is_ready                        ? failure(&self)
                       : request->action == ACTION_SHOW ? show(&self)
                       : request->action == ACTION_DIFF ? diff(&self)
                                                        : merge(&self);
    for (size_t i = 0; i < LENGTH(self.files); i++)
        saved_close(&self.files[i]);
    output_close(&self.outlet.output);
    arena_free(&self.arena);
    return status;
}
