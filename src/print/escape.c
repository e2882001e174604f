#include "print/escape.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/environment.h"
#include "base/text.h"

struct utf8_char {
    size_t length;
    int width; /* negative for a control character */
    bool valid;
};

/* Our text is UTF-8 whatever the user's locale is. */
static struct utf8_char next_character(const char *text)
{
    static locale_t utf8;
    if ((unsigned char)*text < 0x80)
        return (struct utf8_char){1, *text < ' ' || *text == 0x7f ? -1 : 1, true};
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    wchar_t code = 0;
    const size_t length = mbrtowc(&code, text, strnlen(text, 4), &(mbstate_t){0});
    const int width = wcwidth(code);
    uselocale(previous);
    if (length > 4 || code > 0x10ffff)
        return (struct utf8_char){1, -1, false};
    /* Bidirectional control characters could make one row read as another. */
    const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return (struct utf8_char){length, reorders ? -1 : width, true};
}

static bool is_kept(const char *text, struct utf8_char character, enum escape_mode mode)
{
    return character.valid && (character.width >= 0 || mode == ESCAPE_INVALID ||
                               (mode == ESCAPE_BUT_NEWLINE && *text == '\n'));
}

const char *escape(struct arena *arena, const char *text, enum escape_mode mode)
{
    char *copy = NULL;
    char *end = NULL;
    for (const char *at = text; *at;) {
        const struct utf8_char character = next_character(at);
        const bool kept = is_kept(at, character, mode);
        if (!kept && !copy) {
            copy = arena_alloc(arena, strlen(text) + 1, strlen("\\xNN"));
            if (!copy)
                return "";
            end = mempcpy(copy, text, (size_t)(at - text));
        }
        for (size_t i = 0; copy && i < character.length; i++) {
            if (kept)
                *end++ = at[i];
            else
                end += snprintf(end, sizeof "\\xNN", "\\x%02x", (unsigned char)at[i]);
        }
        at += character.length;
    }
    return copy ? copy : text;
}

int text_width(const char *text)
{
    int width = 0;
    while (*text) {
        const struct utf8_char character = next_character(text);
        width += character.width > 0 ? character.width : 0;
        text += character.length;
    }
    return width;
}

static const char *shell_word(struct arena *arena, const char *word)
{
    if (*word && !strpbrk(word, " \t\n'\"\\$`!*?[](){}<>|&;#~"))
        return word;
    string_list pieces = {0};
    for (bool more = true; more;) {
        const char *end = strchrnul(word, '\'');
        APPEND(arena, pieces, arena_slice(arena, word, (size_t)(end - word)));
        more = *end != '\0';
        word = end + more;
    }
    return arena_printf(arena, "'%s'", list_join(arena, pieces, "'\\''"));
}

const char *escape_command_line(struct arena *arena, const string_list *variables,
                                const string_list *words)
{
    string_list quoted = {0};
    EACH (variable, *variables) {
        /* To a shell, a word with a quoted name is no assignment. */
        const char *text = escape(arena, *variable, ESCAPE_INVALID);
        const int name = environment_is_assignment(text) ? (int)strcspn(text, "=") + 1 : 0;
        APPEND(arena, quoted,
               arena_printf(arena, "%.*s%s", name, text, shell_word(arena, text + name)));
    }
    EACH (word, *words)
        APPEND(arena, quoted, shell_word(arena, escape(arena, *word, ESCAPE_INVALID)));
    return escape(arena, list_join(arena, quoted, " "), ESCAPE_CONTROLS);
}

const char *escape_command(struct arena *arena, const string_list *words)
{
    return escape_command_line(arena, &(string_list){0}, words);
}
