#!/usr/bin/env bats
# -L, which sweeps parameters.
# shellcheck disable=SC2016,SC1083

load helper

@test "a sweep of known counts is exact, and shows the same when it is saved" {
    need user watchpoints
    table -L n=1000,2000,4000 -r 2 --label a=b --save report.json -e "$(watchpoint)" work writes {n}
    keep report.json
    check '[.reports[] | [.labels, .command[2], .counts[0].value]] ==
            [1000, 2000, 4000 | [{a: "b", n: tostring}, tostring, .]]' \
        '[.changes[:2][] | [.percent, .ci95]] == [[100, [100, 100]], [300, [300, 300]]]' \
        '[.scaling.parameter, .scaling.points[].value] == ["n", 1000, 2000, 4000]'
    says '^    #3 n=4000 +4,000 +\+300.00% +\+-0% +higher$'
    says '^ Scaling with n$'
    fits_80_columns
    same "$(ctrreport show report.json)" "$(<err)"
}

@test "the speed-up is over the first value of the same command and other parameters" {
    need user
    count -L mode=a,b -L n=1,2 -r 2 -n --compare 'true {mode} {n}' 'true x {n}'
    jq '.reports |= [to_entries[] | [8, 4, 9, 3, 6, 12, 5, 5][.key] as $ms |
        .value | .runs[].elapsed_ns = $ms * 1e6]' report.json >timed.json
    ctrreport show --format json timed.json >report.json
    check '[.scaling.points[] | select(.speedup) | [.report, .base, .speedup.value, .speedup.ci95]] ==
        [[1, 0, 2, [2, 2]], [3, 2, 3, [3, 3]], [5, 4, 0.5, [0.5, 0.5]], [7, 6, 1, [1, 1]]]'
    exits 0 ctrreport show timed.json
    says '^    2 +3.00 +\+-0.00 +3.00 +3.00 to 3.00$' out
    says "^  mode=b: true x '?\{n\}'?$" out
    exits 0 ctrreport show --format html timed.json
    same "$(grep -o '<title>#[0-9]: [0-9.]*' out | head -4 | cut -d' ' -f2 | xargs)" "1.00 2.00 1.00 3.00"
}

@test "every combination is run, in turns" {
    need user
    count -L a=1,2 --parameter b=x,y -r 2 -n echo {a}{b}
    same "$(xargs <out)" "1x 1y 2x 2y 2y 2x 1y 1x"
    count -L a=x,y -r 1 -n --env V={a} --pre 'echo pre {a}' --post 'echo post {a}' \
        --compare 'printenv V' 'W={a}{a} printenv W'
    same "$(xargs <out)" "pre x x post x pre y y post y pre x xx post x pre y yy post y"
    check 'has("scaling") | not'
    count -L a=7 -r 1 -n --pre 'echo $(({a} + 1))' true
    same "$(<out)" 8
    check '.labels == {a: "7"}'
}

@test "a value is one word, and is neither substituted again nor run by a shell" {
    need user
    local values=('a  b' "it's \"so\"" '{w}' '$(touch ran);`touch ran`' '*' '' 'c,d' 'e\f') value
    local typed=("${values[@]//,/\\,}") expected='' IFS=,
    count -L "v=${typed[*]}" -L w=W -r 1 -n \
        --pre "printf '[%s]' {v} \"{v}\" '{v}' \"\$(printf %s '{v}')\"" printf '[%s]' {v} {w} '${v}' {x}
    for value in "${values[@]}"; do
        expected+="[$value][$value][$value][$value][$value][W][\${v}][{x}]"
    done
    same "$(<out)" "$expected"
    [[ ! -e ran ]]
    check '.reports[6].labels.v == "c,d"'
}

@test "a secret is masked in the labels too" {
    need user
    count -r 1 -n -L p=hunter1,hunter2 -L api_key=hunter3 -L url=db://me:hunter4@host -L e=hunter5 \
        -L n=1 --env PGPASSWORD={e} --env X={api_key} echo --password {p} {api_key} {url} {n}
    says 'hunter2 hunter3 db://me:hunter4@host 1' out
    never_says hunter report.json
    check '.reports[0].labels == {p: "***", api_key: "***", url: "db://me:***@host", e: "***", n: "1"}'
    exits 125 ctrstat -L p=hunter1,hunter2 --pre 'false {p}' true --password {p}
    never_says hunter
    count -r 1 -n --show-secrets -L p=hunter1,hunter2 true --password {p}
    check '.reports[1].labels.p == "hunter2"'
}

@test "a sweep that can't be what was meant is refused" {
    refused 'n is used nowhere' -L n=1,2
    refused 'n is given twice' -L n=1,2 -L n=3
    refused 'n has a value twice, in places 1 and 3' -L n=1,2,1
    refused 'n has no values' -L n=
    refused 'takes NAME=V1,V2' -L n
    refused 'so does --label' -L n=1,2 --label n=3
    refused "can't be used with -L" -L n=1,2 -I 10
    local name many=()
    for name in {a..z}; do
        many+=(-L "$name=$(seq -s, 16)")
    done
    refused 'the limit is 1000' "${many[@]}"
    exits 125 ctrstat -L n=1,2
    says 'needs a command'
}

@test "ranges, spaces and a last comma give the values that were meant" {
    need user
    for typed in 1..3 '1, 2 ,3' '1,2,3,' '1..2, 3'; do
        count -n -r 1 -L "n=$typed" printf %s '{n}'
        same "$(<out)" 123
    done
    count -n -r 1 -L 'n=08..10,2..1,a..b,\ x' printf '[%s]' '{n}'
    same "$(<out)" '[08][09][10][2][1][a..b][ x]'
    refused 'a range is FIRST..LAST' -L n=1..5000
    refused 'a range is FIRST..LAST' -L n=0.5..2
    refused 'one file for all the values' -L n=1,2 --env 'N={n}' --command-output 'log{n}'
    exits 127 ctrstat -L n=1, 2 echo '{n}'
    says 'with no spaces, or in quotes'
}
