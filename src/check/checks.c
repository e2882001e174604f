/* The table of checks, and the loop that runs those that were asked for. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "check/checks.h"
#include "check/show.h"

const struct check checks[] = {
    {"million", "A loop of 1,000,000 instructions", check_million},
    {"fldcw", "x86: a loop that holds fldcw", check_fldcw},
    {"rep", "x86: string instructions with rep count once", check_rep},
    {"calibrated", "2^20 to 2^30 instructions, to one in a million", check_calibrated},
    {"inherit", "A child's work shows in its parent's count", check_inherit},
    {"domains", "User and kernel mode are told apart, and each scope counts", check_domains},
    {"overflow", "Callbacks by interrupt and on each timer", check_overflow},
    {"multiplex", "Estimates for events that take turns on the counters", check_multiplex},
    {"branches", "PAPI's presets for branches", check_branches},
    {"flops", "PAPI's presets for floating-point operations", check_flops},
    {"faults", "Page faults, exactly; needs no PMU", check_faults},
    {"watchpoint", "Accesses to a variable, exactly; needs no PMU", check_watchpoint},
    {"uncore", "Each uncore box counts beside a core event", check_uncore},
    {0},
};

const struct check *check_find(const char *name, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct check *check = checks; check->name; check++) {
        if (text_equal_nocase(check->name, name))
            return check;
        suggestion_offer(&suggestion, check->name);
    }
    suggestion_offer(&suggestion, "overhead");
    suggestion_offer(&suggestion, "doctor");
    error_set(error, ERROR_UNKNOWN, (struct source_location){0}, "unknown check '%s'", name);
    error_hint(error, "ctrcheck --help lists them");
    suggestion_hint(&suggestion, error);
    return NULL;
}

int checks_run(struct arena *arena, const struct check_request *request, struct output *output,
               struct error *error)
{
    const struct writer *writer = &output->writer;
    struct writer lasting = *writer; /* The notes outlast each flush. */
    check_result_list results = {0};
    string_list notes = {0};
    enum check_outcome outcome = CHECK_SKIP;
    lasting.arena = arena;
    if (!request->json)
        show_heading(writer);
    EACH (check, request->checks) {
        struct check_result result = {
            .arena = arena, .name = (*check)->name, .is_long = request->is_long};
        (*check)->run(&result);
        APPEND(arena, results, result);
        if (!arena_ok(arena, error))
            return EXIT_CHECK_ERROR;
        outcome = MAX(outcome, result_summary(&result)->outcome);
        if (request->json)
            continue;
        show_lines(&lasting, &result, &notes);
        if (!arena_ok(arena, error) || !output_flush(output, error))
            return EXIT_CHECK_ERROR;
    }
    if (request->json)
        show_findings_json(writer, &results);
    else
        show_ending(writer, &results, &notes);
    return outcome == CHECK_PASS   ? EXIT_SUCCESS
           : outcome == CHECK_FAIL ? EXIT_CHECK_FAILED
                                   : EXIT_ALL_SKIPPED;
}
