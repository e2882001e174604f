#include "check/show.h"
#include "print/json_util.h"

enum { CHECK_VERSION = 1 };

static void put_finding(struct arena *arena, json_t **object, const struct finding *finding)
{
    static const char *const relations[] = {[RELATION_EQUAL] = "equal",
                                            [RELATION_AT_MOST] = "at-most",
                                            [RELATION_AT_LEAST] = "at-least"};
    const struct sample *sample = &finding->sample;
    const bool ran = sample->runs > 0;
    double error = 0;
    json_put_text(arena, object, "label", finding->label);
    json_put_text(arena, object, "verdict", finding_outcome_name(finding->outcome));
    json_put(object, "relation", ran ? json_string(relations[finding->relation]) : json_null());
    json_put(object, "expected", ran ? json_integer(finding->expected) : json_null());
    json_put(object, "measured", ran ? json_from_value(sample_mean(sample)) : json_null());
    json_put(object, "lowest", ran ? json_integer(sample->lowest) : json_null());
    json_put(object, "highest", ran ? json_integer(sample->highest) : json_null());
    json_put(object, "runs", json_integer(sample->runs));
    json_put(object, "error_percent",
             finding_error(finding, &error) ? json_real(error) : json_null());
    json_put(object, "tolerance_percent",
             ran ? json_real(finding->tolerance_percent) : json_null());
    json_put_text(arena, object, "reason", finding->reason);
}

static json_t *inquiry_json(struct arena *arena, const struct inquiry *inquiry)
{
    json_t *object = json_pack("{ss}", "name", inquiry->name);
    json_t *lines = json_array();
    put_finding(arena, &object, inquiry_summary(inquiry));
    EACH (finding, inquiry->findings) {
        json_t *line = json_object();
        put_finding(arena, &line, finding);
        json_push(&lines, line);
    }
    json_put(&object, "lines", lines);
    return object;
}

void show_findings_json(const struct writer *writer, const inquiry_list *inquiries)
{
    json_t *document = json_pack("{sssi}", "format", "ctrcheck", "version", CHECK_VERSION);
    json_t *items = json_array();
    EACH (inquiry, *inquiries)
        json_push(&items, inquiry_json(writer->arena, inquiry));
    json_put(&document, "checks", items);
    json_write(writer, document);
}
