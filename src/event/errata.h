/* Names that libpfm4 4.13 encodes so that they would count something else. */
#pragma once

#include "event/table.h"

/* Corrects the code where the right one is known. Returns NULL, or why it can't be counted. */
const char *errata_apply(struct native_code *code);
