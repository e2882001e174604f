/*
 * Finds PAPI's or LIKWID's marks in a file that was linked with libpapi.a or liblikwid.a, where
 * LD_PRELOAD can't replace them. It goes by their messages, which a stripped file still has.
 */
#pragma once

enum embedded_marks { MARKS_ABSENT, MARKS_EMBEDDED, MARKS_UNKNOWN };

/* Gives MARKS_UNKNOWN for a file that can't be read. */
enum embedded_marks embedded_marks_in(const char *path);
