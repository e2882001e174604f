/* Filling a listing with what the patterns match, from each source of names. */
#pragma once

#include "list/listing.h"
#include "list/pattern.h"
#include "list/view.h"
#include "metric/builtin.h"

struct gathering {
    struct view *view;
    pattern_list patterns;
    bool bare; /* only the names are wanted, so no state or formula is looked up */
    struct listing listing;
    const char *why_no_tracepoints; /* when some were asked for; else NULL */
};

/* Each adds sections, and leaves out those with no entry. */
void gather_builtins(struct gathering *gathering, enum builtin_kind kind);
/* view is the one to resolve them in, which may be for another CPU than the gathering's. */
void gather_users(struct gathering *gathering, struct view *view);
void gather_generic(struct gathering *gathering);
void gather_sysfs(struct gathering *gathering);
/* There are thousands, so only the patterns that ask for tracepoints find them. */
void gather_tracepoints(struct gathering *gathering);
void gather_natives(struct gathering *gathering, const table_list *tables);
