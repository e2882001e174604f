#!/usr/bin/env bats
# ctrreport diff on reports that are split by function, region or command.

load helper

# split FILE PART...: a report of instructions, with a row for each "OBJECT|FUNCTION|VALUE[|MARGIN]".
# A margin makes the row an estimate from samples.
split() {
    jq '
        def row($scope; $value): {event: "instructions", scope: $scope, domain: ["user"], unit: "",
            status: "counted", value: $value, raw: $value, enabled_ns: 9, running_ns: 9};
        [$ARGS.positional | to_entries[] | (.key + 1) as $serial | .value | split("|")
            | (.[2] | tonumber) as $value
            | row({object: .[0], function: .[1]}; $value) + {serial: $serial}
            + ((.[3] // empty | tonumber
                | {status: "scaled", reason: "samples", ci95: [$value - ., $value + .]}) // {})
        ] as $rows
        | .counts = $rows | .metrics = [] | del(.repeats)
        | .runs = [.runs[0] | del(.repeat) | .counts = []]
        | .total = {counts: [row({}; [$rows[].value] | add)], metrics: []}' \
        "$SOURCE/tests/cli/samples/report-v1-repeats.json" --args "${@:2}" >"$1"
}

# gate STATUS LIMIT: leaves the comparison of base.json and new.json in report.json.
gate() {
    exits "$1" ctrreport diff --json -o report.json --limit "$2" base.json new.json
    keep report.json
}

# moved JSON: these are the functions that changed, in order, each as [name, difference, presence].
moved() {
    check "[.changes[] | select(.scope.function and .difference != 0)
        | [.scope.function, .difference, .presence // empty]] == $1"
}

@test "functions are listed largest first, with new and vanished ones, in every format" {
    split base.json 'p|main|1000' 'p|solve|5000' 'p|old|700' 'p|same|90'
    split new.json 'p|solve|9000' 'p|main|1001' 'p|a<b>&c|2000' 'p|same|90'
    gate 1 instructions=+1%
    moved '[["solve", 4000], ["a<b>&c", 2000, "new"], ["old", -700, "vanished"], ["main", 1]]'
    check '.limits[0].reason == "+78.07%; the function solve rose the most"'
    for format in table markdown html; do
        exits 1 ctrreport diff --format $format --limit instructions=+1% base.json new.json
        ctrreport show --format $format report.json | diff - out
        never_says '^[| ]*same +(p|\|)|--per-function' out
        mv out $format
    done
    says 'change of \+5,301 in instructions' table
    says '^  old +p +-700 +vanished$' table
    says '^\| solve \| p \| 5,000 \| 9,000 \| \+4,000 \| \+80.00% \|$' markdown
    says '^\| a\\<b\\>\\&c \| p \| absent \| 2,000 \| \+2,000 \| new \|$' markdown
    says 'a&#60;b&#62;&#38;c.*<rect class=data x=33.33% width=33.33%' html
    says 'a&#60;b&#62;&#38;c.*absent.*\+2,000.*new' html
}

@test "the tail is one line, and long names fit in 80 columns" {
    local base=() new=() name='std::vector<std::pair<int, long>, std::allocator<int> >::insert_at'
    for i in {1..14}; do
        base+=("libsomething-long.so.1|$name$i(std::pair<int, long> const&)|1000000000000")
        new+=("libsomething-long.so.1|$name$i(std::pair<int, long> const&)|$((10 ** 12 + i * 10 ** 9))")
    done
    split base.json "${base[@]}"
    split new.json "${new[@]}"
    exits 0 ctrreport diff base.json new.json
    never_says '^.{81}' out
    says 'insert_at14.* \+14,000,000,000 ' out
    says '^  4 more +\+10,000,000,000$' out
    exits 0 ctrreport diff --max-functions all base.json new.json
    says ' \+1,000,000,000 ' out
}

@test "a renamed program, another version of a library and a moved function are no change" {
    split base.json 'old|main|10' 'old|(no symbol)|20' 'libz.so.1.2|(no symbol)|300' \
        'libz.so.1.2|deflate|40' 'old|moved|50' 'libc-2.31.so|(no symbol)|7' '[jit]|JS:f /a/x.js:1|5'
    split new.json 'new|main|10' 'new|(no symbol)|20' 'libz.so.1.3.1|(no symbol)|300' \
        'libz.so.1.3.1|deflate|40' 'libz.so.1.3.1|moved|50' 'libc.so.6|(no symbol)|7' \
        '[jit]|JS:f /b/c/x.js:1|5'
    gate 0 'instructions[function:*]=+0%'
    moved '[]'
    exits 0 ctrreport diff base.json new.json
    says "No function's instructions changed\.$" out
}

@test "functions of one name stay apart, and unrelated libraries are not paired" {
    split base.json 'as|main|100' 'ld|main|100' 'libssl.so.3|(no symbol)|30'
    split new.json 'as|main|150' 'ld|main|60' 'libgnutls.so.30|(no symbol)|20'
    gate 1 'instructions[function:main]=+20%'
    moved '[["main", 50], ["main", -40], ["(no symbol)", -30, "vanished"], ["(no symbol)", 20, "new"]]'
}

@test "a build that was stripped is compared as a whole with one that was not" {
    split base.json 'p|(no symbol)|1000'
    split new.json 'p|main|600' 'p|solve|405'
    gate 2 'instructions[function:solve]=+1%'
    moved '[["(no symbol)", 5]]'
    says 'p has symbols in #2 and none in #1'
}

@test "a limit names functions by glob, with or without their parameters" {
    local names=('ns::solve(int, char const*)' 'Vec::operator[](long)' 'Vec::operator=(Vec&)'
        'void sort<int>(int*)' 'name[abi:cxx11]()' 'f<&operator%, 1>()')
    local base=('p|main|1000') new=('p|main|1000')
    for name in "${names[@]}"; do
        base+=("p|$name|1000")
        new+=("p|$name|1100")
    done
    split base.json "${base[@]}"
    split new.json "${new[@]}"
    for glob in "${names[@]}" ns::solve '*::solve' 'Vec::operator[]*' sort 'sort<*' name '[n]s::*'; do
        exits 1 ctrreport diff --limit "instructions[function:$glob]=+9%" base.json new.json
        says '\+10.00% +past limit' out
    done
    gate 0 ' Instructions [ Function : main ] = +0% , instructions[function:*]=+10%'
    check '.limits | length == 2'
    gate 1 'instructions[function:Vec::*]=+9%'
    check '.limits[0].reason | test("\\+10%; 2 functions are past it")'
    for limit in 'x[func:a]=1%' 'x[function:]=1%' 'x[function:a=1%' '[function:a]=1%'; do
        exits 2 ctrreport diff --limit "$limit" base.json new.json
        says "as in 'instructions\[function:"
    done
}

@test "a limit on a function that is new fails, and one that guards nothing is not judged" {
    split base.json 'p|solve|1000' 'p|solve_old|10'
    split new.json 'p|solve|1000' 'p|fresh|10'
    gate 1 'instructions[function:fresh]=+50%'
    says 'for the function fresh, it is new'
    gate 0 'instructions[function:solve*]=+0%'
    gate 2 'instructions[function:solve_old]=+1%'
    says 'only #1 has such a function; it may have been renamed or inlined'
    gate 2 'instructions[function:sovle]=+1%'
    says 'did you mean solve\?'
    gate 2 'instructions[region:solve]=+1%'
    says 'count both with --regions'
    jq '.hidden = 1' base.json >cut.json
    mv cut.json base.json
    gate 2 'instructions[function:fresh]=+50%'
    says 'only one of the two'
}

@test "a limit does not pass if a part's work may have gone to another name, or under --cutoff" {
    local -r limit='instructions[function:solve*]=+5%'
    split base.json 'p|main|100' 'p|solve_a|5000' 'p|solve_b|1000'
    split new.json 'p|main|1150' 'p|solve_a|5000'
    gate 0 "$limit"
    split new.json 'p|main|1151' 'p|solve_a|5000'
    gate 2 "$limit"
    says 'solve_b vanished, and others rose'
    jq '.hidden = 1' base.json | tee new.json >cut.json
    mv cut.json base.json
    gate 2 "$limit"
    says 'cutoff left rows out of #1'
}

@test "a limit on the total says when a part rose by more" {
    split base.json 'p|main|1000000' 'p|hot|10000' 'p|tiny|10'
    split new.json 'p|main|996000' 'p|hot|15000' 'p|tiny|90'
    gate 0 instructions=+1%
    check '.limits[0].reason == "+0.1069%; however, the function hot rose by 50%"'
}

@test "a failed gate without functions says how to get them" {
    split base.json 'p|main|1000'
    split new.json 'p|main|2000'
    for name in base new; do
        jq '.counts = .total.counts | del(.total)' $name.json >whole-$name.json
    done
    for format in table markdown html; do
        exits 1 ctrreport diff --format $format --limit instructions=+1% whole-{base,new}.json
        says '--per-function' out
    done
    exits 0 ctrreport diff --limit instructions=+100% whole-{base,new}.json
    never_says '--per-function' out
    exits 1 ctrreport diff --limit instructions=+1% whole-base.json new.json
    says '#1 has no counts by function' out
    never_says 'main' out
}

@test "sampled functions are judged with their intervals" {
    split base.json 'p|a|100000|3000' 'p|b|100000|3000' 'p|c|900|800'
    split new.json 'p|a|150000|4000' 'p|b|103000|4000' 'p|stray|900|800'
    gate 1 'instructions[function:a]=+40%'
    check '[.changes[] | select(.scope.function) | .verdict] == ["higher", "unclear", "unclear", "unclear"]'
    gate 2 'instructions[function:a]=+48%'
    says 'too few samples'
    gate 0 'instructions[function:a]=+60%'
    gate 2 'instructions[function:stray]=+1%'
    gate 1 'instructions[function:*]=+1%'
    exits 0 ctrreport diff base.json new.json
    says '^  a +p +\+50,000 +\+-6,38[0-9] ' out
    says '^  3 more +\+3,000$' out
}

@test "a limit on a function does not pass if its rise may be in what no sample stands for" {
    split base.json 'p|a|100000|100' '|(not attributed)|5000'
    split new.json 'p|a|100000|100' '|(not attributed)|25000'
    gate 2 'instructions[function:a]=+10%'
    says 'not attributed moved by enough to hide a regression'
    gate 0 'instructions[function:*]=+25%'
}

@test "a limit names regions and commands" {
    need user watchpoints
    ctrstat --quiet --save base.json -e "$(watchpoint)" --per-command work writes 1000
    ctrstat --quiet --save new.json -e "$(watchpoint)" --per-command work writes 1020
    sed -i 's/"mem:[^"]*"/"writes"/' base.json new.json
    gate 1 'writes[comm:w*]=+1%'
    says 'for the command work, \+2%'
    gate 0 'writes[command:work]=+2%'
    for name in base new; do
        jq '.counts = .total.counts + [.counts[] | .scope = {region: "hot, 5%"} | .calls = 1
            | del(.serial, .processes)] | .counts[0].value = 5000 | .metrics = [] | del(.total)' \
            $name.json >regions.json
        mv regions.json $name.json
    done
    gate 1 'writes[region:hot, 5%]=+1%,writes=+1%'
    check '.limits[1].reason == "+0%; however, the region hot, 5% rose by 2%"'
}

@test "with an index dropped from an sqlite3 query, the gate's Markdown names what grew" {
    need valgrind sqlite3
    sqlite3 base.db 'create table t(a, b); create index i on t(b);
        with recursive c(x) as (select 1 union all select x + 1 from c where x < 20000)
        insert into t select x, 7 * x from c'
    cp base.db new.db
    sqlite3 new.db 'drop index i'
    for name in base new; do
        exits 0 ctrstat --simulate --per-function -e instructions --save $name.json \
            sqlite3 $name.db 'select a from t where b = 700'
    done
    exits 1 ctrreport diff --format markdown --limit instructions=+1% base.json new.json
    # Only some distributions' libraries keep the names of their inner functions.
    if grep -q sqlite3VdbeExec new.json; then
        says 'REGRESSION.*the function sqlite3VdbeExec rose the most' out
        says '^\| sqlite3BtreeNext \|.*\| \+[0-9]{3},[0-9]{3} \|' out
    else
        says 'REGRESSION.*the code without symbols in .*sqlite3.* rose the most' out
    fi
    gate 1 instructions=+1%
    check '.changes[0].difference == ([.changes[1:][].difference] | add)'
}

@test "over repeats, a function that only varies is left to the last line" {
    split base.json 'p|a|1000' 'p|b|1000'
    split new.json 'p|a|2000' 'p|b|1030'
    for name in base new; do
        jq '(.counts[], .total.counts[]) |= (.stats = {n: 10, min: 0, max: 9999, median: .value,
            stddev: 100, ci95: [.value - 72, .value + 72]})' $name.json >varied.json
        mv varied.json $name.json
    done
    exits 0 ctrreport diff base.json new.json
    says '^  a +p +\+1,000 +\+-109' out
    says '^  1 more +\+30$' out
    says 'instructions .* \+-4.70% ' out
}
