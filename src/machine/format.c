#include "machine/format.h"

#include <string.h>

#include "base/text.h"

const char *const config_names[CONFIG_WORDS] = {"config", "config1", "config2", "config3"};

bool field_parse(const char *text, struct field *field)
{
    /* Bit ranges are written like CPU lists. */
    struct cpuset bits = {0};
    struct error ignored;
    const size_t length = strcspn(text, ":");
    if (!text[length] ||
        !cpuset_parse(&bits, (struct source_location){.text = text + length + 1}, NULL, &ignored) ||
        cpuset_next(&bits, 64) >= 0)
        return false;
    for (size_t word = 0; word < CONFIG_WORDS; word++) {
        if (strlen(config_names[word]) == length &&
            text_starts_with_nocase(text, config_names[word])) {
            *field = (struct field){word, bits.words[0]};
            return true;
        }
    }
    return false;
}

bool field_store(struct field field, uint64_t value, uint64_t config[CONFIG_WORDS])
{
    uint64_t bits = 0;
    for (uint64_t unfilled = field.mask; unfilled; unfilled &= unfilled - 1, value >>= 1)
        if (value & 1)
            bits |= unfilled & -unfilled;
    config[field.word] = (config[field.word] & ~field.mask) | bits;
    return value == 0;
}

static struct field read_field(const struct machine *machine, const struct pmu *pmu,
                               const char *name)
{
    for (size_t word = 0; word < CONFIG_WORDS; word++)
        if (strcmp(name, config_names[word]) == 0)
            return (struct field){word, UINT64_MAX};
    struct field field;
    const char *text = strchr(name, '/') ? NULL : pmu_read(machine, pmu, "format", name, "");
    return text && field_parse(text, &field) ? field : (struct field){0};
}

bool pmu_field(struct machine *machine, const struct pmu *pmu, const char *name,
               struct field *field)
{
    const struct known_field *found =
        FIND(known, machine->pmus.fields, known->pmu == pmu && strcmp(known->name, name) == 0);
    *field = found ? found->field : read_field(machine, pmu, name);
    if (!found)
        APPEND(machine->arena, machine->pmus.fields,
               (struct known_field){pmu, arena_copy(machine->arena, name), *field});
    return field->mask != 0;
}
