/* One entry for each parser of ours, for libFuzzer and for replaying the corpus. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

struct target {
    const char *name; /* also that of its folder in corpus/ */
    /* text is the input with a zero byte after it. True if the parser took it. */
    bool (*run)(const char *text, size_t size);
};

extern const struct target targets[];
extern const size_t target_count;

/* Aborts if what the parser made of the input breaks one of its own rules. */
bool target_feed(const struct target *target, const uint8_t *data, size_t size);

/* What the targets share. */
extern FILE *sink;
void require(bool holds, const char *rule);
/* Writes a file of the made-up machine, and gives its whole path. */
const char *put_file(const char *name, const char *text, size_t size);
bool is_explained(bool is_taken, const struct error *error);

/* Those of ctrlist --import. */
bool run_linux_tables(const char *text, size_t size);
bool run_perfmon(const char *text, size_t size);
bool run_perf_lists(const char *text, size_t size);
bool run_cpu_catalogs(const char *text, size_t size);

/* Those of --per-function. */
bool run_elf_files(const char *text, size_t size);
bool run_jit_maps(const char *text, size_t size);

/* Those of ctrreport. */
bool run_reports(const char *text, size_t size);
bool run_recorded(const char *text, size_t size);
bool run_merges(const char *text, size_t size);
