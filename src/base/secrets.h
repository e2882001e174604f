/*
 * Masks the passwords and tokens in a command line, as reports and logs get published. Only forms
 * that can hardly be anything else are masked, and masking a second time changes nothing.
 */
#pragma once

#include "base/arena.h"

#define SECRETS_MASK "***"

/* Turns masking off for the whole process, as --show-secrets asks. */
void secrets_show(void);

/* Masks the words of a command, which reach it as they are. A word may itself be a script. */
string_list secrets_mask_words(struct arena *arena, string_list words);
/* Masks the value of a label: all of it under a name such as "password", else the secrets in it. */
const char *secrets_mask_value(struct arena *arena, const char *name, const char *value);
/* Masks a command line that is yet to be split into words, as a shell would split it. */
const char *secrets_mask_script(struct arena *arena, const char *script);
