/* Event lists cut into the pieces that a sweep may put in different sets. */
#pragma once

#include "vendor/catalog.h"

/* Adds each event, each {group} and each match of a glob, as text for ctr_add(). */
bool entries_add(struct catalog *catalog, const char *list, string_list *entries,
                 string_list *warnings, struct error *error);
