/* Which parts of a command line are masked, and which are left alone. */
#include "unit.h"

#include "base/secrets.h"

/* A '~' separates the words. */
static const char *words(const char *text)
{
    const string_list once = secrets_mask_words(&memory, text_split(&memory, text, "~"));
    const string_list twice = secrets_mask_words(&memory, once);
    assert_string_equal(list_join(&memory, once, "~"), list_join(&memory, twice, "~"));
    return list_join(&memory, once, "~");
}

static const char *script(const char *text)
{
    const char *once = secrets_mask_script(&memory, text);
    assert_string_equal(once, secrets_mask_script(&memory, once));
    return once;
}

TEST(secrets_in_arguments_are_masked)
{
    static const struct example examples[] = {
        {"db~--password=a b;c'd~--rows=5", "db~--password=***~--rows=5"},
        {"db~--password=1234", "db~--password=***"},
        {"db~--password~a b~next", "db~--password~***~next"},
        {"db~-token~abc~--api-key~abc", "db~-token~***~--api-key~***"},
        {"env~API_TOKEN=abc~PGPASSWORD=a b~db", "env~API_TOKEN=***~PGPASSWORD=***~db"},
        {"AWS_SECRET_ACCESS_KEY=a/b+c", "AWS_SECRET_ACCESS_KEY=***"},
        {"--token=123456789012", "--token=***"},
        {"--env=DB_PASS=a b", "--env=DB_PASS=***"},
        {"-Djavax.net.ssl.keyStorePassword=abc", "-Djavax.net.ssl.keyStorePassword=***"},
        {"https://me:abc@host/a@b", "https://me:***@host/a@b"},
        {"--url=redis://:a@b#c@host:6379", "--url=redis://:***@host:6379"},
        {"db://me:a/b+c@host/d", "db://me:***@host/d"},
        {"python~-c~get(headers={'Authorization': 'Bearer abc', 'n': '1'})",
         "python~-c~get(headers={'Authorization': '***', 'n': '1'})"},
        {"python~-c~run(['db', '--password', 'a,b', '-n', '1'])",
         "python~-c~run(['db', '--password', ***, '-n', '1'])"},
        {"http://host/?a=1&access_token=abc&b=2", "http://host/?a=1&access_token=***&b=2"},
        {"https://ghp_0123456789abcdefghijklmnop@host/", "https://***@host/"},
        {"host=a password='b c' port=1", "host=a password=*** port=1"},
        {"Server=a;Password=b;Port=1", "Server=a;Password=***;Port=1"},
        {"-H~Authorization: Bearer abc~url", "-H~Authorization: Bearer ***~url"},
        {"--header=authorization:Digest a=\"b\", c=d", "--header=authorization:***"},
        {"-HProxy-Authorization: Basic YTpi", "-HProxy-Authorization: Basic ***"},
        {"X-Api-Key:abc~PRIVATE-TOKEN: abc", "X-Api-Key:***~PRIVATE-TOKEN: ***"},
        {"{\"password\": \"a\\\"b\", \"n\": \"1\"}", "{\"password\": \"***\", \"n\": \"1\"}"},
        {"sh~-ec~API_TOKEN=abc make bench", "sh~-ec~API_TOKEN=*** make bench"},
        {"/usr/bin/mysql~-uroot~-pa b~db", "/usr/bin/mysql~-uroot~-p***~db"},
        {"curl~http://h/?a&b~-u~me:abc~-s", "curl~http://h/?a&b~-u~***~-s"},
        {"curl~-su~me:abc~--user=me:abc~-H~apikey: abc~-HPRIVATE-TOKEN:abc",
         "curl~-su~***~--user=***~-H~apikey: ***~-HPRIVATE-TOKEN:***"},
        {"sshpass~-p~abc~ssh~-p~22", "sshpass~-p~***~ssh~-p~22"},
        {"{\"password\" : \"abc\"}~Server=a;Pwd=b;Port=1",
         "{\"password\" : \"***\"}~Server=a;Pwd=***;Port=1"},
        {"python~-c~password = 'a b'; token = 'c'; n = '1'",
         "python~-c~password = '***'; token = '***'; n = '1'"},
        {"redis-cli~-p~6379~-a~abc~ping", "redis-cli~-p~6379~-a~***~ping"},
        {"ssh~host~db --password abc -n 1", "ssh~host~db --password *** -n 1"},
    };
    expect_examples(words, examples);
}

TEST(secrets_in_scripts_end_where_the_shell_ends_them)
{
    static const struct example examples[] = {
        {"A_TOKEN=a B_SECRET=b;run", "A_TOKEN=*** B_SECRET=***;run"},
        {"db --password='a b'\"c d\"e\\ f|wc", "db --password=***|wc"},
        {"db --password \"a b\" next", "db --password *** next"},
        {"db --password \\\n  abc next", "db --password \\\n  *** next"},
        {"db '--password=a b' next", "db '--password=***' next"},
        {"db \"--password=a\\\" b\" next", "db \"--password=***\" next"},
        {"(TOKEN=$(echo a b) run)", "(TOKEN=*** run)"},
        {"sh -c 'db --token abc' next", "sh -c 'db --token ***' next"},
        {"get -H 'Authorization: token abc' url", "get -H 'Authorization: token ***' url"},
        {"get -H Authorization:\\ Bearer\\ abc url", "get -H Authorization:*** url"},
        {"get -d \"{\\\"token\\\":\\\"abc\\\"}\" url",
         "get -d \"{\\\"token\\\":\\\"***\\\"}\" url"},
        {"mysql -p'a b' db; mkdir -pv a", "mysql -p*** db; mkdir -pv a"},
        {"curl --user 'me:a b' url | sort -u a:b", "curl --user *** url | sort -u a:b"},
        {"db \"--password\" \"a b\" '--token' c d", "db \"--password\" *** '--token' *** d"},
        {"get -H \"Authorization: Bearer \"abc url --token=a b",
         "get -H \"Authorization: Bearer \"*** url --token=*** b"},
        {"db '--password='a\\ b next", "db '--password='*** next"},
        {"db --password='never closed", "db --password=***"},
        {"db --password=a\\", "db --password=***"},
    };
    expect_examples(script, examples);
}

TEST(what_only_resembles_a_secret_is_left_alone)
{
    static const char *const commands[] = {
        "sort~--key=2~--key~3",
        "llm~--max-tokens=9~--max-tokens~9~--max-token=9~--token~4096~--eos-token=</s>",
        "llm~--tokenizer=bpe~TOKENIZERS_PARALLELISM=false",
        "db~--password-file=a~--password-stdin~b~--no-password~c",
        "db~--password~--verbose~--password=~--password",
        "mysql~-p~db~--port=1",
        "gcc~-pthread~-u~a:b~-a~c",
        "opt~--pass=licm~PWD=/tmp",
        "grep~password~/etc/passwd~token~file",
        "http://host:80/a@b~ssh://git@host:22/a~git@host:a",
        "http://[::1]/a@b~http://host:$PORT/a@b~http://host:{port}/a@b~http://host:/a@b",
        "sh~-c~db '--password' '--verbose' '--password=' next",
        "llm~--ms-per-token=0.25~docker://ubuntu:jammy@sha256:abc",
        "run~my-secret:latest~ghp_short",
        "sh~-c~echo token: a; db --password; echo \"password\" \\",
    };
    EACH (command, ROWS(commands))
        assert_string_equal(words(*command), *command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_in_arguments_are_masked),
        cmocka_unit_test(secrets_in_scripts_end_where_the_shell_ends_them),
        cmocka_unit_test(what_only_resembles_a_secret_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}
