/* The formula language: parsing, evaluating and classifying. */
#include "unit.h"

#include "expr/fold.h"

static const struct {
    const char *name;
    struct count_value count;
} operands[] = {
    {"a", {.value = 12, .raw = 12, .enabled_ns = 10, .running_ns = 10}},
    {"b", {.value = 3, .raw = 3, .enabled_ns = 10, .running_ns = 10}},
    {"zero", {.enabled_ns = 10, .running_ns = 10}},
    {"page-faults", {.value = 100, .raw = 100, .enabled_ns = 10, .running_ns = 10}},
    {"cpu/event=1/", {.value = 7, .raw = 7, .enabled_ns = 10, .running_ns = 10}},
    {"half", {8, 4, 10, 5, {.code = STATUS_SCALED, .reason = "multiplexed"}}},
    {"denied", {.status = {.code = STATUS_DENIED, .reason = "no privilege"}}},
    {"cpu/a-b,cmask=1/k", {.value = 5, .raw = 5}},
    {"time", {.value = 2, .raw = 2}},
};

static bool is_name(const char *word)
{
    return strcmp(word, "page-faults") == 0;
}

static struct count_value read_operand(size_t operand, const void *context)
{
    (void)context;
    return operands[operand].count;
}

static bool parse(const char *text, formula *steps, struct error *error)
{
    if (!formula_parse(&memory, (struct source_location){.text = text}, is_name, steps, error))
        return false;
    EACH (step, *steps) {
        while (step->operation == OP_EVENT &&
               strcmp(operands[step->operand].name, step->name.text) != 0)
            assert_true(++step->operand < LENGTH(operands));
    }
    return true;
}

static const char *evaluated(const char *text)
{
    formula steps;
    struct error error;
    if (!parse(text, &steps, &error))
        return refusal(&error);
    const struct count_value count = formula_evaluate(&steps, read_operand, NULL);
    if (!status_has_value(count.status.code))
        return TEXT("%s: %s", status_name(count.status.code), count.status.reason);
    if (count.status.reason)
        return TEXT("%Lg, raw %Lg, ran %d of %d", count.value, count.raw, (int)count.running_ns,
                    (int)count.enabled_ns);
    return TEXT("%Lg", count.value);
}

TEST(operators_have_the_usual_precedence)
{
    static const struct example examples[] = {
        {"a + b * 2", "18"},    {"(a + b) * 2", "30"}, {"a - b - 1", "8"}, {"a / b / 2", "2"},
        {"-a * -b", "36"},      {"a - -b", "15"},      {"min(a, b)", "3"}, {"MAX(a, b * 5)", "15"},
        {" 1e3 * .5\t", "500"}, {"0x10", "16"},
    };
    expect_examples(evaluated, examples);
}

TEST(the_grammar_is_that_of_perf)
{
    static const struct example examples[] = {
        {"a % 5", "2"},
        {"7.9 % 2.9", "1"},
        {"a > b", "1"},
        {"a < b + 10", "1"},
        {"1 | 0 & 0", "1"},
        {"1 ^ 1 | 1", "1"},
        {"2 & 4", "1"},
        {"1 ^ 1 & 0", "1"},
        {"a if zero else b", "3"},
        {"1 if zero else 2 if a > b else 3", "2"},
        {"a + 1 if b else a + 2", "13"},
        {"d_ratio(a, b)", "4"},
        {"d_ratio(a, zero)", "0"},
        {"1e-3 * 1e3", "1"},
        {"cpu@a\\-b\\,cmask\\=1@k - 1", "4"},
        {"page\\-faults", "100"},
        {"a / zero if zero else b", "3"},
        {"zero & denied", "0"},
        {"a & denied", "denied: no privilege"},
        {"a % .5", "not-counted: division by zero: .5 is 0"},
        {"NaN if a else 1", "not-counted: the formula gives NaN, which says that it has no value"},
    };
    expect_examples(evaluated, examples);
}

/* Each constant is 1. Any other name is noted, as an event to open would be. */
struct folding {
    struct graph graph;
    const char *names;
};

static bool resolve_leaf(const struct step *leaf, void *context, uint32_t *index)
{
    struct folding *folding = context;
    if (leaf->operation == OP_QUERY)
        return graph_add_number(&folding->graph, 1, index);
    folding->names = TEXT("%s %s", folding->names, leaf->name.text);
    return graph_add(&folding->graph, (struct step){OP_EVENT, .operand = leaf->operand}, index);
}

static const char *folded(const char *text)
{
    struct error error;
    struct folding folding = {{.arena = &memory, .error = &error}, ""};
    formula steps;
    uint32_t index = 0;
    assert_true(parse(text, &steps, &error));
    assert_true(graph_fold(&folding.graph, &steps, resolve_leaf, &folding, &index));
    assert_true(graph_extract(&folding.graph, index, &steps));
    return TEXT("%Lg in %zu steps:%s", formula_evaluate(&steps, read_operand, NULL).value,
                steps.count, folding.names);
}

TEST(folding_skips_dead_branches_and_shares_equal_parts)
{
    static const struct example examples[] = {
        {"a if #on else b", "12 in 1 steps: a"},
        {"a if #on < 1 else b / (1 + #on)", "1.5 in 3 steps: b"},
        {"a if b else 2", "12 in 4 steps: b a"},
        {"0 & a", "0 in 1 steps:"},
        {"#on | a", "1 in 1 steps:"},
        {"(a + b) * (a + b)", "225 in 4 steps: a b a b"},
        {"max(2, 3) * -2", "-6 in 1 steps:"},
    };
    expect_examples(folded, examples);
}

TEST(a_hyphen_subtracts_except_within_a_known_name)
{
    static const struct example examples[] = {
        {"a-b", "9"},
        {"page-faults-a", "88"},
        {"[cpu/event=1/] / 7", "1"},
        {"'page-faults'*2", "200"},
    };
    expect_examples(evaluated, examples);
}

TEST(the_result_is_as_weak_as_its_weakest_operand)
{
    static const struct example examples[] = {
        {"a + half", "20, raw 16, ran 5 of 10"},
        {"2 * half", "16, raw 8, ran 5 of 10"},
        {"half + denied", "denied: no privilege"},
        {"a / (zero * b)", "not-counted: division by zero: (zero * b) is 0"},
        {"1e300 * 1e300", "not-counted: the formula's value is too large to be a number"},
    };
    expect_examples(evaluated, examples);
}

static const char *fault_offset(const char *text)
{
    const char *outcome = evaluated(text);
    return TEXT("%.*s", (int)strcspn(outcome, " "), outcome);
}

TEST(a_mistake_is_pointed_at)
{
    static const struct example examples[] = {
        {"", "@0"},       {"a +", "@3"},    {"(a", "@2"},
        {"a b", "@2"},    {"a + 1x", "@4"}, {"a + sqrt(b)", "@4"},
        {"min(a)", "@5"}, {"b * [a", "@4"}, {"1e999", "@0"},
    };
    expect_examples(fault_offset, examples);
}

static const char *shape(const char *text)
{
    formula steps;
    struct error error;
    bool is_constant[LENGTH(operands)] = {false};
    is_constant[LENGTH(operands) - 1] = true;
    assert_true(parse(text, &steps, &error));
    if (formula_is_ratio(&steps, is_constant))
        return "ratio";
    return formula_is_ratio(&steps, NULL) ? "rate" : "sum";
}

TEST(only_a_linear_formula_adds_up_over_parts)
{
    static const struct example examples[] = {
        {"a", "sum"},           {"64 * (a - b) / 2", "sum"},
        {"-a", "sum"},          {"a * min(1, 2)", "sum"},
        {"a / time", "rate"},   {"a / (2 * time)", "rate"},
        {"a / b", "ratio"},     {"a * b", "ratio"},
        {"max(a, b)", "ratio"}, {"a + 1", "ratio"},
        {"1 / a", "ratio"},
    };
    expect_examples(shape, examples);
}

static const char *quoted(const char *name)
{
    return formula_quote(&memory, name, is_name);
}

TEST(a_name_is_quoted_only_if_it_needs_that)
{
    static const struct example examples[] = {
        {"INST_RETIRED:ANY_P:c=1", "INST_RETIRED:ANY_P:c=1"},
        {"page-faults", "page-faults"},
        {"a-b", "[a-b]"},
        {"msr/tsc/", "[msr/tsc/]"},
        {"4K_HITS", "[4K_HITS]"},
    };
    expect_examples(quoted, examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_have_the_usual_precedence),
        cmocka_unit_test(the_grammar_is_that_of_perf),
        cmocka_unit_test(folding_skips_dead_branches_and_shares_equal_parts),
        cmocka_unit_test(a_hyphen_subtracts_except_within_a_known_name),
        cmocka_unit_test(the_result_is_as_weak_as_its_weakest_operand),
        cmocka_unit_test(a_mistake_is_pointed_at),
        cmocka_unit_test(only_a_linear_formula_adds_up_over_parts),
        cmocka_unit_test(a_name_is_quoted_only_if_it_needs_that),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}
