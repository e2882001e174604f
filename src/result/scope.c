#include "result/scope.h"

#include <string.h>

const struct scope_column scope_columns[SCOPE_KEYS] = {
    [SCOPE_HOST] = {"host", "", true},       [SCOPE_RANK] = {"rank", "rank ", false},
    [SCOPE_CGROUP] = {"cgroup", "", true},   [SCOPE_NODE] = {"node", "N", false},
    [SCOPE_SOCKET] = {"socket", "S", false}, [SCOPE_DIE] = {"die", "D", false},
    [SCOPE_CORE] = {"core", "C", false},     [SCOPE_CPU] = {"cpu", "CPU", false},
    [SCOPE_BOX] = {"box", "", true},         [SCOPE_COMM] = {"comm", "", true},
    [SCOPE_PID] = {"pid", "", false},        [SCOPE_TID] = {"tid", "", false},
    [SCOPE_REGION] = {"region", "", true},   [SCOPE_CACHE_LEVEL] = {"cache_level", "L", false},
    [SCOPE_CACHE] = {"cache", "ID", false},  [SCOPE_CLUSTER] = {"cluster", "CLS", false},
    [SCOPE_OBJECT] = {"object", "", true},   [SCOPE_FUNCTION] = {"function", "", true},
};

const char *scope_noun(enum scope_key key)
{
    static const char nouns[SCOPE_KEYS][8] = {[SCOPE_CPU] = "CPU",
                                              [SCOPE_TID] = "thread",
                                              [SCOPE_PID] = "process",
                                              [SCOPE_COMM] = "command"};
    return *nouns[key] ? nouns[key] : scope_columns[key].name;
}

void scope_set_number(struct scope *scope, enum scope_key key, int64_t number)
{
    scope->keys |= 1U << key;
    scope->values[key].number = number;
}

void scope_set_text(struct scope *scope, enum scope_key key, const char *text)
{
    scope->keys |= 1U << key;
    scope->values[key].text = text;
}

int scope_compare(const struct scope *a, const struct scope *b)
{
    for (enum scope_key key = 0; (a->keys | b->keys) >> key; key++) {
        int order = scope_has(a, key) - scope_has(b, key);
        if (order == 0 && scope_has(a, key))
            order = scope_columns[key].is_text
                        ? strverscmp(a->values[key].text, b->values[key].text)
                        : ORDER(a->values[key].number, b->values[key].number);
        if (order)
            return order;
    }
    return 0;
}

struct scope scope_copy(struct arena *arena, struct scope scope)
{
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (scope_has(&scope, key) && scope_columns[key].is_text)
            scope.values[key].text = arena_copy(arena, scope.values[key].text);
    return scope;
}

void scope_add(struct scope *scope, const struct scope *other)
{
    for (enum scope_key key = 0; key < SCOPE_KEYS; key++)
        if (scope_has(other, key))
            scope->values[key] = other->values[key];
    scope->keys |= other->keys;
}
