#include "base/shell_split.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

struct splitter {
    struct source_location location;
    const char *at;
    char *end; /* where the next character of the current word goes */
    struct error *error;
};

static bool refuse(struct splitter *self, const char *spot, const char *why)
{
    return fail_at(self->error, location_at(self->location, spot), "%s", why);
}

static bool take_quoted(struct splitter *self)
{
    const char *opening = self->at++;
    for (; *self->at != *opening; self->at++) {
        if (!*self->at)
            return refuse(self, opening, "this quote is never closed");
        if (*opening == '"' && *self->at == '\\' && self->at[1] && strchr("\"\\$`", self->at[1]))
            self->at++;
        *self->end++ = *self->at;
    }
    return true;
}

static bool take_word(struct splitter *self)
{
    for (; *self->at && !isspace((unsigned char)*self->at); self->at++) {
        if (strchr("|&;<>()`$", *self->at))
            return refuse(self, self->at, "this needs a shell, and commands are run without one") ||
                   with_hint(self->error, "quote it, or write \"sh -c '...'\"");
        if (*self->at == '\'' || *self->at == '"') {
            if (!take_quoted(self))
                return false;
            continue;
        }
        self->at += *self->at == '\\' && self->at[1];
        *self->end++ = *self->at;
    }
    *self->end++ = '\0';
    return true;
}

char **shell_split(struct arena *arena, struct source_location location, struct error *error)
{
    const size_t length = strlen(location.text);
    struct splitter self = {location, skip_space(location.text), NEW(arena, char, length + 1),
                            error};
    char **words = NEW(arena, char *, length / 2 + 2);
    if (!words || !self.end) {
        (void)fail_memory(error);
        return NULL;
    }
    if (!*self.at) {
        refuse(&self, self.at, "a command is empty");
        return NULL;
    }
    for (char **word = words; *self.at; self.at = skip_space(self.at)) {
        *word++ = self.end;
        if (!take_word(&self))
            return NULL;
    }
    return words;
}

char shell_unexpanded(const char *text)
{
    char quote = 0;
    for (const char *at = text; *at; at++) {
        const bool starts_word = at == text || isspace((unsigned char)at[-1]) || at[-1] == '=';
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (quote)
            quote = (char)(*at == quote ? 0 : quote);
        else if (*at == '\'' || *at == '"')
            quote = *at;
        else if (*at == '*' || *at == '?' || (*at == '[' && at[1] != ' ' && strchr(at, ']')) ||
                 (*at == '~' && starts_word))
            return *at;
    }
    return 0;
}
