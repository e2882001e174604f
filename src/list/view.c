#include "list/view.h"

static bool read_catalogs(struct view *view, struct arena *arena,
                          const struct list_request *request, struct error *error)
{
    *view =
        (struct view){.request = request, .arena = arena, .catalog = {.machine = &view->machine}};
    if (!machine_open(&view->machine, arena, request->sysroot, error))
        return false;
    EACH (path, request->catalogs) {
        table_list tables = {0};
        if (!catalog_read(&view->catalog, *path, &tables, error))
            return false;
        EACH (table, tables)
            APPEND(arena, view->from_files, *table);
    }
    return true;
}

static bool choose(struct view *view, const char *cpu, struct error *error)
{
    view->catalog.pmu = cpu;
    view->resolver = (struct resolver){
        .machine = &view->machine, .catalog = &view->catalog, .warnings = &view->warnings};
    EACH (path, view->request->definition_files)
        if (!definitions_read(view->arena, *path, &view->resolver.definitions, error))
            return false;
    return catalog_choose(&view->catalog, error);
}

bool view_open(struct view *view, struct arena *arena, const struct list_request *request,
               const char *cpu, struct error *error)
{
    return read_catalogs(view, arena, request, error) && choose(view, cpu, error);
}

static const char *only_cpu(const table_list *tables)
{
    const char *name = NULL;
    EACH (table, *tables) {
        if ((*table)->is_core && name)
            return NULL;
        name = (*table)->is_core ? (*table)->name : name;
    }
    return name;
}

bool view_open_named(struct view *view, struct arena *arena, const struct list_request *request,
                     struct error *error)
{
    return read_catalogs(view, arena, request, error) &&
           choose(view, request->pmu ? request->pmu : only_cpu(&view->from_files), error);
}

bool view_is_named(const struct view *view)
{
    return view->request->pmu || view->request->catalogs.count;
}

bool view_tables(struct view *view, table_list *tables, struct error *error)
{
    *tables = (table_list){0};
    if (view->request->pmu)
        return catalog_select(&view->catalog, view->request->pmu, tables, error);
    *tables = view_is_named(view) ? tables_once(view->arena, view->from_files)
                                  : catalog_cpu_tables(&view->catalog);
    return true;
}

bool view_has_table(struct view *view, const struct event_table *table)
{
    if (table->is_core ? !machine_has_core_pmu(&view->machine)
                       : !machine_family(&view->machine, table->family).count)
        return false;
    return tables_have_family(catalog_cpu_tables(&view->catalog), table);
}

bool view_resolve(struct view *view, const char *text, unsigned domain, event_list *events,
                  struct error *error)
{
    view->resolver.domain = domain;
    *events = (event_list){0};
    return resolve_text(&view->resolver, text, events, error);
}

const char *counted_name(const struct event *event, const struct evsel *evsel)
{
    return event->definition && !event->operands.count ? event->definition : evsel->name;
}
