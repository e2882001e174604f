/* Formats the config words of an encoding, for both ctrstat --dry-run and ctrlist --encode. */
#pragma once

#include <jansson.h>

#include "event/event.h"

/* Returns "config=0x3c", and each other word that is not 0. */
string_list encoding_words(struct arena *arena, const struct encoding *encoding);
/* Puts pmu, type, config and config1, and each other word that is not 0. */
void json_put_encoding(struct arena *arena, json_t **object, const struct encoding *encoding);
