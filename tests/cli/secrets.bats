#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr.
# Passwords and tokens in the command. tests/unit/secrets.c has the forms.

bats_require_minimum_version 1.5.0
load helper

@test "the command gets its secrets, and the report does not" {
    run ctrstat --quiet -e duration_time --save report.json env API_TOKEN=hush1 \
        sh -c 'printenv API_TOKEN; echo --password hush2' --key=2
    same "$output" $'hush1\n--password hush2'
    check '.command == ["env", "API_TOKEN=***", "sh", "-c",
        "printenv API_TOKEN; echo --password ***", "--key=2"]'
    run ctrstat -e duration_time -r 2 --save report.json --compare 'true --token=hush' true
    [[ $output == *'--token=***'* && $output$(<report.json) != *hush* ]]
}

@test "--show-secrets records the command as typed, and ctrreport needs it too" {
    ctrstat --quiet -e duration_time --show-secrets --save report.json true --password=hush
    check '.command == ["true", "--password=hush"]'
    local action
    for action in show merge 'diff report.json'; do
        # shellcheck disable=SC2086
        run -0 ctrreport $action --json report.json
        [[ $output == *'--password=***'* && $output != *hush* ]]
    done
    run -0 ctrreport show --show-secrets report.json
    [[ $output == *--password=hush* ]]
}

# masked ARG...: ctrstat fails, and quotes a command without its secret.
masked() {
    run ! ctrstat -e duration_time "$@"
    [[ $output == *'***'* && $output != *hush* ]]
    run ! ctrstat -e duration_time --show-secrets "$@"
    [[ $output == *hush* ]]
}

@test "errors that quote a command mask it" {
    masked API_TOKEN=hush true
    masked --pre 'false --password hush' true
    masked --post 'API_TOKEN=hush false' true
    masked --compare 'true --password=hush | wc' true
    masked --compare "true --password='hush" true
    masked --compare 'false --password=hush' true
}

@test "labels and variables are masked, but for switches and paths" {
    need user
    count -n --label password=hunter1 --label db=pg://me:hunter2@host --label commit=abc \
        --env GH_PAT=hunter3 --env REDISCLI_AUTH=hunter4 --env USE_AUTH=true --env OLD_PWD=/tmp true
    never_says hunter report.json
    check '.labels == {commit: "abc", db: "pg://me:***@host", password: "***"}' \
        '.environment[2:] == ["USE_AUTH=true", "OLD_PWD=/tmp"]'
    count -n --show-secrets --label password=hunter1 true
    exits 0 ctrreport show --csv report.json
    never_says hunter out
}

@test "ctrreport masks a value of -L that went into a secret" {
    count -n --show-secrets -r 1 -L p=hunter1 -L q=hunter2 -L n=1 --env 'API_TOKEN={q}' true '--password={p}' '{n}'
    ctrreport show --json report.json >shown.json
    never_says hunter shown.json
    same "$(jq -c .labels shown.json)" '{"n":"1","p":"***","q":"***"}'
}
