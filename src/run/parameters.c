#include "run/parameters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/environment.h"
#include "base/secrets.h"
#include "base/text.h"

#define ALPHANUMERICS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* Takes the value at *text, without the spaces around it, and stops at its comma or the end. */
static const char *take_value(struct arena *arena, const char **text)
{
    const char *at = skip_space(*text);
    char *value = NEW(arena, char, strlen(at) + 1);
    size_t kept = 0;
    for (size_t length = 0; *at && *at != ','; at++) {
        const bool is_escaped = *at == '\\' && at[1] && strchr(",\\ ", at[1]);
        at += is_escaped;
        if (value)
            value[length++] = *at;
        if (is_escaped || skip_space(at) == at)
            kept = length;
    }
    *text = at;
    return value ? arena_slice(arena, value, kept) : "";
}

/* Adds the value or, for FIRST..LAST, each whole number from the one to the other. */
static bool add_values(struct arena *arena, struct parameter *parameter, const char *value,
                       struct error *error)
{
    if (!glob_matches("?(-)[0-9]*..*[0-9]", value) || value[strspn(value, "0123456789.- ")]) {
        APPEND(arena, parameter->values, value);
        return true;
    }
    const char *second = strstr(value, "..") + strlen("..");
    char *first_end = NULL;
    char *last_end = NULL;
    errno = 0;
    const long long first = strtoll(value, &first_end, 10);
    const long long last = strtoll(second, &last_end, 10);
    const uint64_t steps = (uint64_t)MAX(first, last) - (uint64_t)MIN(first, last);
    if (errno || skip_space(first_end) + strlen("..") != second || *last_end ||
        steps >= MOST_COMBINATIONS)
        return fail(error, ERROR_INVALID,
                    "-L %s: a range is FIRST..LAST, and has at most %d whole numbers",
                    parameter->name, MOST_COMBINATIONS) ||
               with_hint(error, "list other values with commas, as in -L %s=1,2,4",
                         parameter->name);
    const int width = *value == '0' ? (int)(first_end - value) : 0;
    for (long long i = 0; i <= (long long)steps && parameter->values.count <= MOST_COMBINATIONS;
         i++)
        APPEND(arena, parameter->values,
               arena_printf(arena, "%0*lld", width, first < last ? first + i : first - i));
    return true;
}

/* A comma at the end adds no value. */
static bool split_values(struct arena *arena, struct parameter *parameter, const char *text,
                         struct error *error)
{
    for (; *skip_space(text); text += *text == ',')
        if (!add_values(arena, parameter, take_value(arena, &text), error))
            return false;
    return arena_ok(arena, error);
}

/* The messages give positions and no values, as a value may turn out to be a secret. */
static bool check_values(const struct parameter *parameter, struct error *error)
{
    const string_list *values = &parameter->values;
    for (size_t i = 0; i < values->count && i <= MOST_COMBINATIONS; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(values->items[earlier], values->items[i]) == 0)
                return fail(error, ERROR_INVALID, "-L %s has a value twice, in places %zu and %zu",
                            parameter->name, earlier + 1, i + 1) ||
                       with_hint(error, "-r sets how often each value is run");
    return true;
}

bool parameters_add(struct arena *arena, parameter_list *parameters, const char *text,
                    struct error *error)
{
    text = skip_space(text);
    const size_t length = strspn(text, ALPHANUMERICS "_-");
    const char *equals = skip_space(text + length);
    const char *name = arena_slice(arena, text, length);
    if (!length || *equals != '=')
        return fail(
                   error, ERROR_INVALID,
                   "-L takes NAME=V1,V2,..., with a NAME of letters, digits, '_' and '-', not '%s'",
                   secrets_mask_script(arena, text)) ||
               with_hint(error, "as in -L threads=1,2,4 ./prog -j {threads}");
    if (FIND(parameter, *parameters, strcmp(parameter->name, name) == 0))
        return fail(error, ERROR_INVALID, "-L %s is given twice", name) ||
               with_hint(error, "give all its values in one list, with commas between them");
    if (!*skip_space(equals + 1))
        return fail(error, ERROR_INVALID, "-L %s has no values", name) ||
               with_hint(error, "as in -L %s=1,2,4", name);
    struct parameter parameter = {.name = name};
    if (!split_values(arena, &parameter, equals + 1, error))
        return false;
    APPEND(arena, *parameters, parameter);
    return arena_ok(arena, error) && check_values(&parameter, error);
}

size_t parameters_count_combinations(const parameter_list *parameters)
{
    size_t count = 1;
    EACH (parameter, *parameters)
        if (count <= MOST_COMBINATIONS)
            count *= parameter->values.count;
    return count;
}

/* Gives the value whose {NAME} is at this place in the text, or NULL. ${NAME} is a shell's. */
static const struct label *placeholder_at(const label_list *values, const char *text,
                                          const char *at)
{
    if (*at != '{' || (at > text && at[-1] == '$'))
        return NULL;
    return FIND(value, *values,
                strncmp(at + 1, value->key, strlen(value->key)) == 0 &&
                    at[1 + strlen(value->key)] == '}');
}

/* It goes through the text once, so braces in a value are never taken for a placeholder. */
static const char *substitute(struct arena *arena, const label_list *values, const char *text)
{
    string_list pieces = {0};
    const char *rest = text;
    for (const char *at = strchr(text, '{'); at; at = strchr(at + 1, '{')) {
        const struct label *value = placeholder_at(values, text, at);
        if (!value)
            continue;
        APPEND(arena, pieces, arena_slice(arena, rest, (size_t)(at - rest)));
        APPEND(arena, pieces, value->value);
        rest = at + strlen(value->key) + strlen("{}");
    }
    if (!pieces.count)
        return text;
    APPEND(arena, pieces, rest);
    return list_join(arena, pieces, "");
}

static string_list substitute_all(struct arena *arena, const label_list *values, string_list words)
{
    string_list results = {0};
    EACH (word, words)
        APPEND(arena, results, substitute(arena, values, *word));
    return results;
}

static string_list command_words(struct arena *arena, const struct run_request *request)
{
    string_list words = {0};
    for (char *const *word = request->command; word && *word; word++)
        APPEND(arena, words, *word);
    return words;
}

/* Joins all the texts of a request in which values are substituted. */
static const char *whole_text(struct arena *arena, const label_list *values,
                              const struct run_request *request, bool masks)
{
    const string_list lists[] = {command_words(arena, request), request->environment};
    const char *const scripts[] = {request->pre, request->post};
    string_list texts = {0};
    for (size_t i = 0; i < LENGTH(lists); i++) {
        const string_list words = substitute_all(arena, values, lists[i]);
        APPEND(arena, texts,
               list_join(arena, masks ? secrets_mask_words(arena, words) : words, " "));
    }
    for (size_t i = 0; i < LENGTH(scripts); i++) {
        const char *script = substitute(arena, values, scripts[i] ? scripts[i] : "");
        APPEND(arena, texts, masks ? secrets_mask_script(arena, script) : script);
    }
    return list_join(arena, texts, " ");
}

/* A byte that no name or number holds, which shows where a value went. */
#define TRACER "\1"

static size_t count_tracers(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == *TRACER;
    return count;
}

static bool is_used(const char *name, const struct run_request *request)
{
    SCOPED_ARENA scratch = {0};
    struct label traced = {name, TRACER};
    return count_tracers(whole_text(&scratch, &(label_list){&traced, 1, 1}, request, false)) >
           count_tracers(whole_text(&scratch, &(label_list){0}, request, false));
}

bool parameters_check_use(const parameter_list *parameters, const struct run_request *templates,
                          size_t count, struct error *error)
{
    EACH (parameter, *parameters) {
        const char *name = parameter->name;
        bool has_use = false;
        for (size_t i = 0; i < count; i++)
            has_use |= is_used(name, &templates[i]);
        if (!has_use)
            return fail(error, ERROR_INVALID,
                        "-L %s is used nowhere: no command, --env, --pre or --post has {%s}", name,
                        name) ||
                   with_hint(error, "write {%s}, with no '$' before it, where the value goes",
                             name);
    }
    return true;
}

/* Whether the value lands in a secret, as after --password, which masking would then swallow. */
static bool is_used_as_secret(const label_list *values, struct label *value,
                              const struct run_request *request)
{
    SCOPED_ARENA scratch = {0};
    const char *const own = value->value;
    value->value = arena_printf(&scratch, "%s" TRACER, own);
    const size_t shown = count_tracers(whole_text(&scratch, values, request, true));
    const size_t all = count_tracers(whole_text(&scratch, values, request, false));
    value->value = own;
    return shown < all || scratch.failed;
}

static label_list combination_values(struct arena *arena, const parameter_list *parameters,
                                     size_t combination)
{
    label_list values = {0};
    size_t stride = parameters_count_combinations(parameters);
    EACH (parameter, *parameters) {
        stride /= parameter->values.count;
        APPEND(arena, values,
               (struct label){
                   parameter->name,
                   parameter->values.items[combination / stride % parameter->values.count]});
    }
    return values;
}

/* A value that any of the commands uses as a secret is masked in the reports of all. */
static label_list masked_values(struct arena *arena, const label_list *values,
                                const struct run_request *templates, size_t count)
{
    label_list masked = {0};
    EACH (value, *values) {
        bool is_secret = false;
        for (size_t i = 0; i < count && !is_secret; i++)
            is_secret = is_used_as_secret(values, value, &templates[i]);
        APPEND(arena, masked,
               (struct label){value->key,
                              is_secret ? SECRETS_MASK
                                        : secrets_mask_value(arena, value->key, value->value)});
    }
    return masked;
}

static struct run_request make_request(struct arena *arena, const struct run_request *template,
                                       const label_list *values, const label_list *masked)
{
    struct run_request request = *template;
    const string_list words = command_words(arena, template);
    request.recorded_command = secrets_mask_words(arena, substitute_all(arena, masked, words));
    request.recorded_environment =
        secrets_mask_words(arena, substitute_all(arena, masked, template->environment));
    request.labels = (label_list){0};
    EACH (label, template->labels)
        APPEND(arena, request.labels,
               (struct label){label->key, secrets_mask_value(arena, label->key, label->value)});
    if (!values->count)
        return request;
    request.command = environment_for_exec(arena, substitute_all(arena, values, words));
    request.environment = substitute_all(arena, values, template->environment);
    request.parameters = *values;
    EACH (label, *masked)
        APPEND(arena, request.labels, *label);
    labels_sort(&request.labels);
    return request;
}

struct run_request *parameters_expand(struct arena *arena, const parameter_list *parameters,
                                      const struct run_request *templates, size_t count)
{
    const size_t combinations = parameters_count_combinations(parameters);
    struct run_request *requests = NEW(arena, struct run_request, count * combinations);
    for (size_t combination = 0; requests && combination < combinations; combination++) {
        const label_list values = combination_values(arena, parameters, combination);
        const label_list masked = masked_values(arena, &values, templates, count);
        for (size_t i = 0; i < count; i++)
            requests[i * combinations + combination] =
                make_request(arena, &templates[i], &values, &masked);
    }
    return arena->failed ? NULL : requests;
}

/*
 * A value that means nothing to a shell stands as it is, and so also works in arithmetic. Any other
 * is in a variable, which the shell expands and does not parse. ${V+"$V"} is one word both inside
 * and outside double quotes.
 */
static const char *script_word(struct arena *arena, const char *value, ptrdiff_t index,
                               bool is_single_quoted)
{
    if (*value && !value[strspn(value, ALPHANUMERICS "_-+./:")])
        return value;
    const char *quote = is_single_quoted ? "'" : "";
    return arena_printf(arena, "%s${ctrstat_%td+\"$ctrstat_%td\"}%s", quote, index, index, quote);
}

/* Gives the quotes and parentheses that are open after this character, innermost first. */
static const char *track_quotes(struct arena *arena, const char *open, const char *at)
{
    if (*at == *open)
        return open + 1;
    if (*open == '"' && *at == '(' && at[-1] == '$')
        return arena_printf(arena, ")%s", open);
    if (*open == '"' || *open == '\'' || !strchr("'\"(", *at))
        return open;
    return arena_printf(arena, "%c%s", *at == '(' ? ')' : *at, open);
}

const char *parameters_in_script(struct arena *arena, const label_list *values, const char *script)
{
    string_list pieces = {0};
    EACH (value, *values)
        APPEND(arena, pieces,
               arena_printf(arena, "ctrstat_%td='%s'; ", value - values->items,
                            text_replace_all(arena, value->value, "'", "'\\''")));
    const char *open = "";
    const char *rest = script;
    for (const char *at = script; *at; at++) {
        const struct label *value = placeholder_at(values, script, at);
        if (value) {
            APPEND(arena, pieces, arena_slice(arena, rest, (size_t)(at - rest)));
            APPEND(arena, pieces,
                   script_word(arena, value->value, value - values->items, *open == '\''));
            rest = at + strlen(value->key) + strlen("{}");
        } else if (*at == '\\' && *open != '\'' && at[1]) {
            at++;
        } else {
            open = track_quotes(arena, open, at);
        }
    }
    APPEND(arena, pieces, rest);
    return list_join(arena, pieces, "");
}
