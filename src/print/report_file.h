/*
 * A report's regular file. Neither SIGKILL, a full disk nor a command that cleans the directory may
 * cost the text already written or an older report.
 *
 * Text goes to FILE.partial, which takes FILE's place when the report is complete. A live file
 * takes that place at its first text, and the older report is FILE.old until the end. A file that
 * has lost its name by then is copied from its descriptor. A call that fails leaves errno set.
 */
#pragma once

#include <sys/types.h>

#include "base/file_stamp.h"
#include "print/side_file.h"

struct report_file {
    const char *path;
    bool append;
    bool is_live;    /* each text shows at path at once */
    bool has_header; /* the first line is left out when appending to a file that has text */

    const char *absolute_path; /* what path meant at first; NULL if path is absolute or unknown */
    struct side_file current;  /* holds the text so far */
    struct side_file older;
    struct file_stamp replaceable; /* what was at path at first, or our last report */
    struct side_file displaced;    /* a copy of any other text that was found there */
    struct side_file backup;       /* a copy of current in $TMPDIR, once that has been deleted */
    bool is_installed;             /* current was put at path, and has no name of its own */
    off_t start;                   /* of our text in current, after any header */
    char *header;
};

/* Takes a file whose first four members are set. It changes nothing on the disk. */
void report_file_init(struct report_file *file, struct arena *arena);
/* Adds text, either all of it or none. */
bool report_file_add(struct report_file *file, const char *text, size_t length);
/* Adds the last text, and puts the report at its path. Later text starts another report. */
bool report_file_finish(struct report_file *file, const char *text, size_t length);
/* Makes the file's directory again if it is gone. That would disturb a command that still runs. */
void report_file_restore_directory(struct report_file *file);
/* Removes what was written to FILE.partial. Closing does not. */
void report_file_discard(struct report_file *file);
void report_file_close(struct report_file *file);
