/* Cutting event lists into their parts, and where the caret points when that fails. */
#include "unit.h"

#include "event/spec.h"

/* Each part, marked by its role: table::head :part (key=value) #group +group's modifiers */
static const char *describe(const struct spec *spec)
{
    const char *text = spec->head.text;
    if (spec->table.text)
        text = TEXT("%s::%s", spec->table.text, text);
    EACH (term, spec->terms)
        text = term->value.text ? TEXT("%s (%s=%s)", text, term->key.text, term->value.text)
                                : TEXT("%s (%s)", text, term->key.text);
    EACH (part, spec->parts)
        text = TEXT("%s :%s", text, part->text);
    if (spec->group != NO_GROUP)
        text = TEXT("%s #%d", text, spec->group);
    return spec->group_modifiers.text ? TEXT("%s +%s", text, spec->group_modifiers.text) : text;
}

static const char *parsed(const char *text)
{
    struct spec_list list = {0};
    struct error error = {0};
    if (!spec_parse(&memory, (struct source_location){.text = text}, &list, &error))
        return refusal(&error);
    string_list events = {0};
    EACH (spec, list.specs)
        APPEND(&memory, events, describe(spec));
    return text_join(&memory, events.items, events.count, " | ");
}

TEST(lists_are_cut_into_parts)
{
    static const struct example examples[] = {
        {"cycles,instructions:u", "cycles | instructions :u"},
        {"sched:sched_switch:k", "sched :sched_switch :k"},
        {"skl::INST_RETIRED:ANY_P:c=1", "skl::INST_RETIRED :ANY_P :c=1"},
        {"cpu/event=0x3c,edge/u,a", "cpu (event=0x3c) (edge) :u | a"},
        {"cpu/ event = 1 , name='a,b/{c}' /:k", "cpu (event=1) (name=a,b/{c}) :k"},
        {"mem:0x1000/8:w", "mem :0x1000/8 :w"},
        {"{a,b:k}:u,c,label{d}", "a #0 +u | b :k #0 +u | c | d #1"},
        {"\xef\xbb\xbf a ,\tb\r\n\r\n{\r\nc\r\nd\r\n}\r\n", "a | b | c #0 | d #0"},
    };
    expect_examples(parsed, examples);
}

TEST(the_caret_points_at_the_fault)
{
    static const struct example examples[] = {
        {" \r\n", "@0 the event list is empty"},
        {"a,,b", "@2 expected an event name"},
        {"a,", "@2 expected an event name"},
        {"\xef\xbb\xbf,", "@3 expected an event name"},
        {"a  b", "@3 expected a comma between events"},
        {"a:", "@2 expected a modifier or a name after ':'"},
        {"skl::", "@5 expected an event name after '::'"},
        {"a,cpu/event=1", "@5 this '/' is never closed"},
        {"cpu/event=/", "@10 expected a value after '='"},
        {"cpu/=1/", "@4 expected a term, such as event=0x3c"},
        {"cpu/name='x/", "@9 this quote is never closed"},
        {"a,{b,c", "@2 this '{' is never closed"},
        {"{a,{b}}", "@3 groups cannot be nested"},
        {"{a b}", "@3 expected ',' or '}'"},
        {"{}", "@1 expected an event name"},
        {"{a}:", "@4 expected a modifier after ':'"},
        {"a,b}", "@3 this '}' closes no group"},
    };
    expect_examples(parsed, examples);
}

TEST(words_remember_where_they_were_typed)
{
    struct spec_list list = {0};
    struct error error;
    assert_true(spec_parse(&memory, (struct source_location){.text = "a, cpu/event=12/u ,b"}, &list,
                           &error));
    const struct spec *spec = &list.specs.items[1];
    assert_string_equal(spec->whole.text, "cpu/event=12/u");
    assert_int_equal(spec->whole.location.offset, 3);
    assert_int_equal(spec->terms.items[0].key.location.offset, 7);
    assert_int_equal(spec->terms.items[0].value.location.offset, 13);
    assert_int_equal(spec->parts.items[0].location.offset, 16);
}

TEST(the_limit_holds_across_lists)
{
    struct spec_list list = {0};
    struct error error;
    for (int i = 0; i < EVENT_LIMIT; i++)
        assert_true(spec_parse(&memory, (struct source_location){.text = "a"}, &list, &error));
    assert_false(spec_parse(&memory, (struct source_location){.text = "a"}, &list, &error));
    assert_string_equal(error.message, "more than 16384 events");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_are_cut_into_parts),
        cmocka_unit_test(the_caret_points_at_the_fault),
        cmocka_unit_test(words_remember_where_they_were_typed),
        cmocka_unit_test(the_limit_holds_across_lists),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}
