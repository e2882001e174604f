#!/usr/bin/env bats
# JSON and CSV, as programs read them.

load helper

# csv ARG...: parses the CSV report strictly, and leaves it in report.json for check.
csv() {
    need "$PYTHON"
    table --csv -o report.csv "$@"
    "$PYTHON" -Ic '
import csv, json
header, *rows = csv.reader(open("report.csv", encoding="utf-8", newline=""), strict=True)
assert all(len(row) == len(header) for row in rows), rows
print(json.dumps({"counts": [dict(zip(header, row)) for row in rows]}))' >report.json
}

@test "the JSON document describes the run and the machine" {
    need user
    before=$(date +%s)
    TZ=XXX-9 count -e page-faults:u work pages 100
    check '[.format, .version, .command, .labels] == ["ctrstat", 1, ["work", "pages", "100"], {}]' \
        ".started | fromdate | . >= $before - 1 and . <= now" \
        ".machine | .host == \"$(uname -n)\" and (.kernel | contains(\"$(uname -r)\")) and .cpu != \"\"" \
        '.counts[0] | .event == "page-faults:u" and .scope == {} and .domain == ["user"]
            and .unit == "" and .raw == .value and .enabled_ns == .running_ns and .running_ns > 0' \
        '.runs[0].counts == .counts and (.runs | length) == 1' 'has("intervals") | not' \
        '.runs[0] | .elapsed_ns > 0 and has("user_ns") and has("system_ns")'
    says '"value": ?[0-9]+ *(,|\}|$)' report.json
}

@test "the schema accepts a report, and refuses one that shows an unmeasured count as 0" {
    need user jsonschema
    count -d true
    validate report.json
    jq '.counts[0] += {status: "denied", reason: "why", value: 0}' report.json >zero.json
    jq '.counts[0] |= (.status = "partial" | del(.reason))' report.json >silent.json
    exits 1 validate zero.json silent.json
    says 'zero.json.*value' out
    says 'silent.json.*reason' out
}

@test "--format, --json and --csv choose the format on standard error" {
    need user
    for flag in --json --format=json --format=JSON; do
        table "$flag" -e faults true
        mv err report.json
        check 'value("faults") > 0'
    done
    for flag in --csv --format=csv; do
        table "$flag" -e faults true
        says '(^|,)event,'
        same "$(wc -l <err)" 2
    done
    table --format table -e faults true
    says elapsed
}

@test "CSV holds the same counts as JSON, and an empty cell for what was not measured" {
    need watchpoints
    csv --skip-unknown -e "$(watchpoint),task-clock,no-such-event" work writes 1234
    check '.counts[0] | [.value, .raw, .status, .domain, .reason] == ["1234", "1234", "counted", "user", ""]' \
        '.counts[1] | .unit == "ns" and ([.value, .enabled_ns, .running_ns] | all(test("^[0-9]+$")))' \
        '.counts[2] | .value == "" and .status == "unsupported" and .reason != ""' \
        '.counts[0] | has("stands_in_for") and .cpu == ""'
}

@test "CSV has the same columns in every mode" {
    need system
    csv -e faults true
    header=$(head -n 1 report.csv)
    csv -A -C 0 -e cycles,cpu-clock true
    same "$(head -n 1 report.csv)" "$header"
    check 'column(.cpu) | unique == ["0"]'
}

@test "awkward names stay text in CSV" {
    need user
    events=(-e 'software/config=2,period=1000/')
    for name in 'a,b' 'say "x"' $'two\nlines' $'\e[1m\xff' '=1+1' +1 -1 @a é; do
        events+=(-e "software/config=2,name='$name'/")
    done
    csv "${events[@]}" true
    check 'column(.event)[:5] ==
        ["software/config=2,period=1000/", "a,b", "say \"x\"", "two\nlines", "\\x1b[1m\\xff"]' \
        'column(.event)[5:] == [(("=1+1", "+1", "-1", "@a") | "\u0027" + .), "\u00e9"]'
}

@test "awkward names and arguments stay text in JSON" {
    need user
    count -e $'software/config=2,name=\'"a",\n\xff\'/' \
        true $'a,"b"\\\n\e' $'\xff\xc3' $'\xed\xa0\x80' $'\xc0\xaf' $'\xf4\x90\x80\x80' 'é😀' =1
    check '.counts[0].event == "\"a\",\n\\xff"' '.command[1:] == ["a,\"b\"\\\n\u001b", "\\xff\\xc3",
        "\\xed\\xa0\\x80", "\\xc0\\xaf", "\\xf4\\x90\\x80\\x80", "\u00e9\ud83d\ude00", "=1"]'
    never_says $'\e' report.json
}

@test "a decimal-comma locale does not reach JSON or CSV" {
    need user localedef
    printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3;3' \
        'END LC_NUMERIC' >comma.def
    localedef -c -i comma.def ./comma 2>/dev/null || true # It warns of the categories left out.
    via=(env -u LC_ALL -u LC_CTYPE LANG=C "LOCPATH=$PWD" LC_NUMERIC=comma)
    [[ $("${via[@]}" printf %.1f 1) == 1,0 ]] || skip "localedef cannot build a locale here"
    count -e task-clock,faults work pages 2000
    check 'value("faults") > 2000' 'any(.metrics[].value; . != floor)'
    csv -e task-clock,faults work pages 2000
    check 'column(.value | test("^[0-9]{4,}$")) == [true, true]'
}

@test "every kind of JSON document has a schema, which describes each of its keys" {
    need user jsonschema
    ctrstat --save report.json --quiet -e faults true
    ctrstat --dry-run --json -e faults true >plan.json
    ctrreport diff --json --limit faults=+1% report.json report.json >comparison.json
    ctrreport trend --json report.json report.json >trend.json
    ctrlist --json page-faults >list.json
    ctrlist --pmu power8 --export --compact | jq '.tables[].events |= .[:5]' >catalog.json
    ctrcheck --json faults >check.json
    ctrcheck doctor --json >doctor.json
    ctrcheck overhead --json --trials 2 -e faults >overhead.json
    same "$(printf '%s\n' *.json)" "$(cd "$SOURCE/docs/schema" && printf '%s\n' * | sed 's/\.schema//')"
    validate ./*.json
    jq '.counts[0].planted = 1' report.json >planted.json
    exits 1 validate planted.json
    says "key 'planted'" out
}

@test "appended CSV rows have their labels and start time" {
    need user
    table -e faults --csv --append -o all.csv --label commit=a1 --label 'flags=-O2, -g' true
    table -e faults --csv --append -o all.csv --label commit=b2 -I 1000 --save report.json true
    says ',function,threads,elapsed_ns,started,labels$' all.csv
    says "^faults,.*,,,[0-9-]{10}T[0-9:]{8}Z,\"commit=a1 'flags=-O2, -g'\"$" all.csv
    says "^faults,.*,$(jq -r .started report.json),commit=b2$" all.csv
}

@test "CSV rows keep to the header of the file that they are appended to" {
    need user
    table -e faults --csv -o new.csv true
    head -1 new.csv | sed 's/,parent,.*//' >old.csv
    table -e faults --define $'two = faults +\nfaults' --csv --append -o old.csv --label 'a=b,"c' true
    says 'left out: parent,'
    same "$("$PYTHON" -Sc 'import csv; print([len(row) for row in csv.reader(open("old.csv"))])')" \
        "$(head -1 old.csv | awk -F, '{ print "[" NF ", " NF ", " NF "]" }')"
    refused 'no column for functions' --per-function --csv --append -o old.csv
    exits 125 ctrstat --csv --append -o new.csv --compare 'touch ran' true
    says "don't fit the header"
    [[ ! -e ran && $(wc -l <new.csv) == 2 ]]
}

@test "--metric-only shows what --define defines" {
    need user watchpoints
    table --metric-only -x, --define "twice = 2 * [$(watchpoint)]" work writes 21
    says '^twice,' err
    says '^42(\.0+)?,' err
}

@test "CSV of a command that was only timed has its time" {
    need user
    exits 0 ctrstat -n --csv sleep .01
    same "$(awk -F, 'NR > 1 { print $1, ($2 >= 1e7), $3, $4 }' err)" "duration_time 1 ns counted"
}

@test "--metric-only keeps two digits of a small value, and fits 80 columns" {
    need user
    local defines=() name
    for name in {a..h}; do
        defines+=(--define "metric_$name=(faults + 1) / (faults + 1) / 40000")
    done
    exits 0 ctrstat --metric-only "${defines[@]}" -e "$(echo metric_{a..h} | tr ' ' ,)" true
    same "$(grep -o ' 0\.000025 ' err | wc -l)" 8
    fits_80_columns err
}
