/* A trend in the default format: a sparkline for each event, and then what was found. */
#include <string.h>

#include "base/text.h"
#include "format/parts/trend.h"
#include "format/trend.h"
#include "print/escape.h"
#include "print/shorten.h"

/* A word that is longer than a line, as a file's name may be, loses its middle. */
static void write_led(const struct writer *writer, const char *lead, int indent, const char *text)
{
    const string_list words =
        text_split(writer->arena, escape(writer->arena, text, ESCAPE_CONTROLS), " ");
    EACH (word, words)
        *word = function_name_fit(writer->arena, *word, LINE_WIDTH - indent);
    writer_printf(writer, "%s", lead);
    writer_wrap(writer, indent, LINE_WIDTH, list_join(writer->arena, words, " "));
}

void trend_write_table(const struct writer *writer, const struct trend *trend)
{
    string_list notes = {0};
    const struct columns columns = trend_columns(writer, trend, true, &notes);
    const trend_passage_list passages = trend_passages(writer->arena, trend);
    write_led(writer, "\n Trend of ", (int)strlen(" Trend of "), trend_title(writer->arena, trend));
    if (trend->series.count) {
        writer_printf(writer, "\n");
        columns_write(writer, &columns);
        write_led(writer, "\n ", 1, trend_legend(writer->arena, trend));
    }
    notes_write(writer, 1, &notes, 0);
    EACH (passage, passages) {
        writer_printf(writer, "\n");
        writer_cell(writer, COLOR_STRONG, 0, arena_printf(writer->arena, " %s", passage->heading));
        writer_printf(writer, "\n");
        EACH (line, passage->lines)
            write_led(writer, "  - ", (int)strlen("  - "), *line);
    }
    EACH (warning, trend->warnings)
        write_led(writer, "\n warning: ", (int)strlen(" warning: "), *warning);
    writer_printf(writer, "\n");
}
