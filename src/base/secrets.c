#include "base/secrets.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define SPACES " \t\n\r"
#define DIGITS "0123456789"

/* The text from start up to end. An empty span stands for none. */
struct span {
    const char *start, *end;
};

/* An option that takes a password in one program, and means something else in others. */
struct password_option {
    char programs[56], options[24];
    bool is_joined; /* the password is in the same word, as in -pPASSWORD */
    bool takes_clusters;
};

static const struct password_option password_options[] = {
    {"mysql mysqldump mysqlslap mysqladmin mariadb", "-p", .is_joined = true},
    {"redis-cli redis-benchmark valkey-cli valkey-benchmark", "-a --pass", .is_joined = false},
    {"mongosh mongodump sshpass", "-p", .is_joined = false},
    {"curl", "-u --user --proxy-user", .takes_clusters = true},
};

struct scanner {
    const char *at;
    char quote; /* the quote that is open, or 0 */
    /* Where a name would start an argument, so that its value is all the rest of it; or NULL. */
    const char *argument;
    const struct password_option *known; /* of the last program named that has one; or NULL */
};

static bool shows_secrets;

void secrets_show(void)
{
    shows_secrets = true;
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static size_t span_length(struct span span)
{
    return (size_t)(span.end - span.start);
}

/* Returns the name of the option, variable, key or header at the start of the text. */
static struct span name_at(const char *text)
{
    const char *end = text;
    while (isalnum((unsigned char)*end) || is_one_of(*end, "-_."))
        end++;
    return (struct span){text, end};
}

/*
 * Tells whether the name ends with one of the endings, which spaces separate. Case and punctuation
 * are ignored, so "apikey" is the end of --api-key, X_API_KEY and apiKey.
 */
static bool ends_with_any(struct span name, const char *endings)
{
    char tail[32];
    char *const end = tail + sizeof tail;
    char *start = end;
    for (const char *at = name.end; at > name.start && start > tail; at--)
        if (isalnum((unsigned char)at[-1]))
            *--start = at[-1];
    for (const char *ending = endings; *ending; ending = skip_space(ending)) {
        const size_t length = strcspn(ending, " ");
        if (length <= (size_t)(end - start) && strncasecmp(end - length, ending, length) == 0)
            return true;
        ending += length;
    }
    return false;
}

/* Tells whether the name is one of the words, which spaces separate. */
static bool is_listed(struct span name, const char *words)
{
    for (const char *word = words; *word; word = skip_space(word + strcspn(word, " ")))
        if (strcspn(word, " ") == span_length(name) &&
            strncmp(word, name.start, span_length(name)) == 0)
            return true;
    return false;
}

static bool is_small_number(const char *value)
{
    const size_t digits = strspn(value, DIGITS);
    const char *end = value + digits;
    end += *end == '.' ? 1 + strspn(end + 1, DIGITS) : 0;
    return digits && digits <= 6 && name_at(value).end == end;
}

/*
 * These endings are short or have other meanings, so they count only as the last word of a variable
 * in capitals, and not if the value is a switch, a path or a pattern.
 */
static bool is_secret_variable(struct span name, const char *value)
{
    static const char endings[][16] = {"_PAT", "_AUTH", "_PW", "_PWD", "_PRIVATE_KEY"};
    value += is_one_of(*value, "'\"");
    if (is_small_number(value) || is_one_of(*value, "/.*^") ||
        is_listed(name_at(value), "true false yes no on off none TRUE FALSE YES NO ON OFF NONE"))
        return false;
    for (size_t i = 0; i < LENGTH(endings); i++) {
        const size_t length = strlen(endings[i]);
        if (span_length(name) > length && strncmp(name.end - length, endings[i], length) == 0)
            return true;
    }
    return false;
}

/* Parsers and language models have tokens too, which their options count or name. */
static bool names_secret(struct span name, const char *value)
{
    if (ends_with_any(name, "token"))
        return !is_small_number(value) &&
               !ends_with_any(name, "eostoken bostoken padtoken unktoken stoptoken");
    return is_secret_variable(name, value) ||
           ends_with_any(name, "password passwd passphrase secret apikey accesskey secretkey "
                               "authorization mysqlpwd dbpass sshpass storepass keypass "
                               "rediscliauth ghpat githubpat gitlabpat");
}

/* Tells whether this is an option whose value, in the next word, is a secret. */
static bool precedes_secret(struct span option, const char *next)
{
    static const char switches[][8] = {"--no-", "--ask-", "--use-", "--show-", "--skip-"};
    if (*option.start != '-' || !*next || *next == '-')
        return false;
    for (size_t i = 0; i < LENGTH(switches); i++)
        if (text_starts_with_nocase(option.start, switches[i]))
            return false;
    return names_secret(option, next);
}

/* Returns the first of the stops that is not quoted, escaped or in parentheses; or the end. */
static const char *find_unquoted(const char *at, const char *stops)
{
    char quote = 0;
    size_t depth = 0;
    for (const char *start = at; *at; at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (quote)
            quote = (char)(*at == quote ? 0 : quote);
        else if (!depth && strchr(stops, *at) && (at > start || !is_one_of(*at, "'\"")))
            break;
        else if (is_one_of(*at, "'\""))
            quote = *at;
        else if (*at == '(')
            depth++;
        else if (*at == ')' && depth)
            depth--;
    }
    return at;
}

/* Returns the value that is one word of a script, or a field of a query or a connection string. */
static struct span word_at(const char *value, char open_quote)
{
    const char stops[] = {' ', '\t', '\n', ';', '&', '|', ')', open_quote, '\0'};
    return (struct span){value, find_unquoted(value, stops)};
}

/* Returns the value that is the rest of the argument, or of the quoted text, that we are in. */
static struct span rest_of_argument(const struct scanner *self, const char *value)
{
    /* The word may go on after its quotes, as in "--password="VALUE. */
    if (self->quote && *value == self->quote && !is_one_of(value[1], ",]}"))
        return word_at(value + 1, 0);
    const char *end = value;
    while (*end && *end != self->quote)
        end += *end == '\\' && self->quote == '"' && end[1] ? 2 : 1;
    return (struct span){value, end};
}

/* Finds the password in "://user:password@host". The password may have an '@' of its own. */
static struct span url_password(const char *authority)
{
    const size_t length = strcspn(authority, "/" SPACES);
    const char *host = memrchr(authority, '@', length);
    const char *colon = memchr(authority, ':', host ? (size_t)(host - authority) : length);
    /* It may have a '/' too, unless what comes before that could be a host and its port. */
    if (!host && colon && *authority != '[' && !is_one_of(colon[1], "${") &&
        colon + 1 + strspn(colon + 1, DIGITS) < authority + length)
        host = memchr(colon + 1, '@', strcspn(colon + 1, ":'\"" SPACES));
    /* An image's tag may stand before its digest, as in docker://name:tag@sha256:... */
    if (host && strncmp(host, "@sha256:", strlen("@sha256:")) == 0)
        return (struct span){0};
    return host && colon ? (struct span){colon + 1, host} : (struct span){0};
}

/* Finds the value in "Authorization: Bearer VALUE" or "X-Api-Key: VALUE". */
static struct span header_value(const struct scanner *self, struct span name)
{
    const char *value = skip_space(name.end + 1);
    const bool has_hyphen = memchr(name.start, '-', span_length(name));
    /* Without the space, "my-secret:latest" is more likely an image or a host. */
    const bool is_header = ends_with_any(name, "authorization apikey privatetoken") ||
                           text_starts_with_nocase(name.start, "x-") ||
                           (has_hyphen && value > name.end + 1);
    if (!is_header || !names_secret(name, value))
        return (struct span){0};
    const struct span scheme = name_at(value);
    if (*scheme.end == ' ' && ends_with_any(scheme, "basic bearer token"))
        value = skip_space(scheme.end);
    if (self->quote || name.start == self->argument)
        return rest_of_argument(self, value);
    return word_at(value, self->quote);
}

/* Finds the string in "password": "STRING". The quotes may be single, or escaped for a shell. */
static struct span json_value(struct span name)
{
    const size_t quote_length = *name.end == '\\' ? 2 : 1;
    if (!is_one_of(name.end[quote_length - 1], "'\"") ||
        *skip_space(name.end + quote_length) != ':')
        return (struct span){0};
    const char *opening = skip_space(skip_space(name.end + quote_length) + 1);
    if (strncmp(opening, name.end, quote_length) != 0 || !names_secret(name, opening))
        return (struct span){0};
    const char *value = opening + quote_length;
    const char *end = value;
    while (*end && strncmp(end, opening, quote_length) != 0)
        end += *end == '\\' && end[1] ? 2 : 1;
    return (struct span){value, end};
}

/* Some services start their tokens with a prefix, for the very purpose of being recognised. */
static bool is_issued_token(struct span name)
{
    static const char prefixes[][12] = {"ghp_",   "gho_",  "ghs_",  "ghu_",    "github_pat_",
                                        "glpat-", "xoxb-", "xoxp-", "sk-ant-", "sk-proj-"};
    for (size_t i = 0; span_length(name) >= 26 && i < LENGTH(prefixes); i++)
        if (strncmp(name.start, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* Skips the space between two words of one command, which may go on in the next line. */
static const char *skip_blanks(const char *at)
{
    while (isblank((unsigned char)*at) || strncmp(at, "\\\n", 2) == 0)
        at += *at == '\\' ? 2 : 1;
    return at;
}

/* Finds the value in a script's "--password" VALUE, or in a list's "--password", "VALUE". */
static struct span after_quoted_option(struct span option)
{
    const bool is_in_list = option.end[1] == ',';
    const char *next = skip_blanks(option.end + 1 + is_in_list);
    if (next == option.end + 1 || !precedes_secret(option, next + is_one_of(*next, "'\"")))
        return (struct span){0};
    return is_in_list ? (struct span){next, find_unquoted(next, ",])")} : word_at(next, 0);
}

static void note_program(struct scanner *self, struct span name)
{
    /* After these, which sshpass runs, -p gives a port or preserves times. */
    if (is_listed(name, "ssh scp sftp rsync"))
        self->known = NULL;
    for (size_t i = 0; i < LENGTH(password_options); i++)
        if (is_listed(name, password_options[i].programs))
            self->known = &password_options[i];
}

static bool is_known_option(const struct scanner *self, struct span name)
{
    if (!self->known || self->known->is_joined)
        return false;
    /* The option may end a cluster of short ones, as in curl -su. */
    const bool is_cluster = span_length(name) > 2 && span_length(name) <= 6 &&
                            name.start[0] == '-' && name.start[1] != '-' &&
                            self->known->takes_clusters;
    return is_cluster ? name.end[-1] == self->known->options[1]
                      : is_listed(name, self->known->options);
}

/* Finds the secret that the name is, or that it introduces. */
static struct span secret_of(const struct scanner *self, struct span name)
{
    const char *after = name.end;
    if (is_issued_token(name))
        return name;
    if (self->known && self->known->is_joined && strncmp(name.start, self->known->options, 2) == 0)
        return name.start == self->argument ? rest_of_argument(self, name.start + 2)
                                            : word_at(name.start + 2, self->quote);
    if (strncmp(after, "://", 3) == 0)
        return url_password(after + 3);
    if (*after == ':')
        return header_value(self, name);
    if (*after == '=' &&
        (names_secret(name, after + 1) || is_known_option(self, name) || is_listed(name, "Pwd")))
        return name.start == self->argument ? rest_of_argument(self, after + 1)
                                            : word_at(after + 1, self->quote);
    if (self->quote && *after == self->quote && *skip_space(after + 1) != ':')
        return after_quoted_option(name);
    if (is_one_of(*after, "\\'\""))
        return json_value(name);
    const char *next = skip_blanks(after);
    /* A program's source has blanks around its '=', and then quotes. */
    const char *assigned = *next == '=' ? skip_blanks(next + 1) : "";
    if (is_one_of(*assigned, "'\"") && *assigned != self->quote && names_secret(name, assigned))
        return (struct span){assigned + 1, strchrnul(assigned + 1, *assigned)};
    if (next > after && (precedes_secret(name, next) || is_known_option(self, name)))
        return word_at(next, self->quote);
    return (struct span){0};
}

static void pass_punctuation(struct scanner *self)
{
    const char c = *self->at++;
    if (is_one_of(c, ";|&") && !self->quote && isspace((unsigned char)*self->at))
        self->known = NULL;
    if (c == '\\' && is_one_of(*self->at, "\\'\"") && self->quote != '\'') {
        self->at++;
    } else if (c == self->quote) {
        self->quote = 0;
    } else if (!self->quote && is_one_of(c, "'\"")) {
        self->quote = c;
        self->argument = self->at;
    }
}

static struct span next_secret(struct scanner *self)
{
    while (*self->at) {
        const struct span name = name_at(self->at);
        if (!span_length(name)) {
            pass_punctuation(self);
            continue;
        }
        note_program(self, name);
        const struct span secret = secret_of(self, name);
        if (span_length(secret)) {
            /* Quotes may close and open between the name and its secret. */
            for (const char *at = name.end; at < secret.start; at++)
                if (*at == self->quote || (!self->quote && is_one_of(*at, "'\"")))
                    self->quote = (char)(self->quote ? 0 : *at);
            self->at = secret.end;
            return secret;
        }
        /* The value of an option may be an assignment in turn, as in --env=PASSWORD=VALUE. */
        if (*name.start == '-' && *name.end == '=' && name.start == self->argument)
            self->argument = name.end + 1;
        self->at = name.end;
    }
    return (struct span){0};
}

static const char *mask(struct arena *arena, struct scanner *scanner)
{
    const char *text = scanner->at;
    string_list pieces = {0};
    for (struct span secret; (secret = next_secret(scanner)).start; text = secret.end)
        APPEND(arena, pieces, arena_slice(arena, text, (size_t)(secret.start - text)));
    if (!pieces.count)
        return text;
    APPEND(arena, pieces, text);
    return list_join(arena, pieces, SECRETS_MASK);
}

const char *secrets_mask_script(struct arena *arena, const char *script)
{
    return shows_secrets ? script : mask(arena, &(struct scanner){.at = script});
}

const char *secrets_mask_value(struct arena *arena, const char *name, const char *value)
{
    if (!shows_secrets && *value && names_secret((struct span){name, strchr(name, 0)}, value))
        return SECRETS_MASK;
    return secrets_mask_script(arena, value);
}

/* A shell takes its script after -c, which may end a cluster such as -ec. */
static bool precedes_script(struct span option)
{
    return span_length(option) >= 2 && option.start[0] == '-' && option.start[1] != '-' &&
           option.end[-1] == 'c';
}

/* Masks one argument of a command, given the option before it, which may be empty. */
static const char *mask_word(struct arena *arena, struct scanner *scanner, struct span option,
                             const char *word)
{
    if (precedes_secret(option, word) || is_known_option(scanner, option))
        return SECRETS_MASK;
    *scanner = (struct scanner){
        .at = word, .argument = precedes_script(option) ? NULL : word, .known = scanner->known};
    return mask(arena, scanner);
}

string_list secrets_mask_words(struct arena *arena, string_list words)
{
    if (shows_secrets)
        return words;
    string_list masked = {0};
    struct scanner scanner = {0};
    struct span option = name_at("");
    EACH (word, words) {
        APPEND(arena, masked, mask_word(arena, &scanner, option, *word));
        const struct span name = name_at(*word);
        option = *name.end ? name_at("") : name;
    }
    return masked;
}
