#include "list/list.h"

#include <string.h>

#include "base/text.h"
#include "print/escape.h"

enum { LIST_VERSION = 1 };

void list_note(struct list_command *command, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    list_add_once(command->arena, &command->notes, arena_vprintf(command->arena, format, args));
    va_end(args);
}

/* Writes the names sorted, without duplicates. */
static void write_names(const struct writer *writer, string_list names)
{
    SORT(names, list_order);
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || strcmp(names.items[i - 1], names.items[i]) != 0)
            writer_printf(writer, "%s\n", escape(writer->arena, names.items[i], ESCAPE_CONTROLS));
}

static void write_results(struct list_command *command)
{
    const struct list_request *request = &command->request;
    if (!request->names_only || request->mode == LIST_DECODE) {
        EACH (warning, command->context.catalog.warnings)
            list_note(command, "%s", *warning);
        EACH (warning, command->context.warnings)
            list_note(command, "%s", *warning);
        EACH (cpu, command->cpus)
            EACH (warning, (*cpu)->catalog.warnings)
                list_note(command, "%s", *warning);
    }
    write_names(command->writer, command->names);
    if (!request->json || request->mode == LIST_EXPORT)
        return;
    json_t *document = json_pack("{sssi}", "format", "ctrlist", "version", LIST_VERSION);
    json_put(&document, request->mode == LIST_PMUS ? "pmus" : "events",
             json_incref(command->json_items));
    json_put(&document, "notes", json_texts(command->arena, &command->notes));
    json_write(command->writer, document);
}

bool list_run(struct list_command *command)
{
    static bool (*const modes[])(struct list_command *) = {
        [LIST_EVENTS] = list_events, [LIST_PRESETS] = list_events, [LIST_METRICS] = list_events,
        [LIST_PMUS] = list_pmus,     [LIST_ENCODE] = list_encode,  [LIST_DECODE] = list_decode,
        [LIST_EXPORT] = list_export,
    };
    const enum list_mode mode = command->request.mode;
    if (mode == LIST_IMPORT)
        return list_import(command);
    const bool resolves = mode == LIST_PRESETS || mode == LIST_METRICS || mode == LIST_ENCODE;
    EACH (word, command->request.words)
        if (mode != LIST_ENCODE && !glob_check(*word, &command->error))
            return false;
    const bool opened = resolves
                            ? list_context_open(&command->context, command, NULL, &command->error)
                            : list_choose_sources(command);
    if (!opened)
        return false;
    command->json_items = json_array();
    const bool done = modes[mode](command);
    if (done)
        write_results(command);
    json_decref(command->json_items);
    return done && arena_ok(command->arena, &command->error);
}
