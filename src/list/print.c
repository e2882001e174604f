#include "list/print.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "print/escape.h"

enum {
    GAP = 2,
    MARGIN = 2,         /* before a row, in a terminal */
    HANG = 6,           /* before a text or a detail on a line of its own */
    WIDEST_COLUMN = 44, /* a longer cell pushes its own row along, and no other */
    NARROWEST_TEXT = 36,
};

void sheet_detail(struct sheet *sheet, struct sheet_row *row, const char *label, const char *text)
{
    if (text && *text)
        APPEND(sheet->writer->arena, row->details, (struct detail){label, text});
}

void sheet_add(struct sheet *sheet, const struct sheet_row *row)
{
    struct arena *arena = sheet->writer->arena;
    struct sheet_row *added = APPEND(arena, sheet->rows, *row);
    for (size_t i = 0; added && i < SHEET_CELLS; i++)
        if (added->cells[i])
            added->cells[i] = escape(arena, added->cells[i], ESCAPE_CONTROLS);
}

/* Where each column begins; the last is the text's. */
static void lay_out(const struct sheet *sheet, int starts[SHEET_CELLS + 1])
{
    const int widest = sheet->width ? MIN(WIDEST_COLUMN, sheet->width / 2) : WIDEST_COLUMN;
    starts[0] = sheet->width ? MARGIN : 0;
    for (size_t i = 0; i < SHEET_CELLS; i++) {
        int width = 0;
        EACH (row, sheet->rows)
            if (row->cells[i])
                width = MAX(width, MIN(text_width(row->cells[i]), widest) + GAP);
        starts[i + 1] = starts[i] + width;
    }
}

/* From one column to another, on the next line if that one is behind. */
static int move(const struct writer *writer, int from, int to)
{
    writer_printf(writer, "%s%*s", to < from ? "\n" : "", to < from ? to : to - from, "");
    return to;
}

static int write_cells(const struct sheet *sheet, const struct sheet_row *row, const int *starts)
{
    int column = 0;
    for (size_t i = 0; i < SHEET_CELLS; i++) {
        if (!row->cells[i])
            continue;
        const int width = text_width(row->cells[i]);
        const int start = MAX(starts[i], column ? column + GAP : 0);
        const bool overflows = sheet->width && column > HANG && start + width > sheet->width;
        column = move(sheet->writer, column, overflows ? HANG : start) + width;
        writer_cell(sheet->writer, row->faint ? COLOR_FAINT : COLOR_PLAIN, 0, row->cells[i]);
    }
    return column;
}

/* An event with many unit masks can be longer than a line. It is broken after a colon. */
static const char *with_breaks(struct arena *arena, const char *text, int room)
{
    char *copy = arena_alloc(arena, strlen(text) + 1, 2);
    int column = 0;
    for (char *end = copy; copy && *text; text++) {
        *end++ = *text;
        column = *text == ' ' ? 0 : column + 1;
        if (*text == ':' && column + (int)strcspn(text + 1, ": ") >= room) {
            *end++ = ' ';
            column = 0;
        }
    }
    return copy ? copy : "";
}

static void write_text(const struct sheet *sheet, int indent, const char *text)
{
    if (sheet->width)
        writer_wrap(sheet->writer, indent, sheet->width,
                    with_breaks(sheet->writer->arena, text, sheet->width - indent));
    else
        writer_printf(sheet->writer, "%s\n", escape(sheet->writer->arena, text, ESCAPE_CONTROLS));
}

static void write_row(const struct sheet *sheet, const struct sheet_row *row, const int *starts)
{
    const struct writer *writer = sheet->writer;
    const int column = write_cells(sheet, row, starts);
    const int start = MAX(starts[SHEET_CELLS], column + GAP);
    if (!row->text || !*row->text) {
        writer_printf(writer, "\n");
    } else if (!sheet->width || sheet->width - start >= NARROWEST_TEXT) {
        write_text(sheet, move(writer, column, start), row->text);
    } else {
        write_text(sheet, move(writer, INT_MAX, HANG), row->text);
    }
    EACH (detail, row->details) {
        writer_printf(writer, "%*s", HANG, "");
        write_text(sheet, HANG + GAP,
                   arena_printf(writer->arena, "%s: %s", detail->label, detail->text));
    }
}

void sheet_write(struct sheet *sheet, const char *heading)
{
    const struct writer *writer = sheet->writer;
    if (sheet->width && heading && sheet->rows.count) {
        writer_printf(writer, "%s", sheet->written ? "\n" : "");
        const char *shown = escape(writer->arena, heading, ESCAPE_CONTROLS);
        if (text_width(shown) <= sheet->width) {
            writer_cell(writer, COLOR_STRONG, 0, shown);
            writer_printf(writer, "\n");
        } else {
            writer_wrap(writer, 0, sheet->width, heading);
        }
    }
    int starts[SHEET_CELLS + 1];
    lay_out(sheet, starts);
    EACH (row, sheet->rows)
        write_row(sheet, row, starts);
    sheet->written |= sheet->rows.count > 0;
    sheet->rows.count = 0;
}
