#!/usr/bin/env bats
# The command line: help, the documents that list its options, and mistakes in it.

load helper
load installed

# points_at TEXT LIST: the error's caret stands under TEXT in the list as typed.
points_at() {
    refused '\^' -e "$2"
    local lines indent
    mapfile -t lines < <(grep -B1 -m1 '^ *^' err)
    indent=${lines[1]%%^*}
    same "${lines[0]:${#indent}:${#1}}" "$1"
}

@test "--help and --version print to standard output" {
    exits 0 ctrstat --help
    for option in event detailed all-cpus cpu no-aggr no-inherit all-user all-kernel timeout \
        verbose domain format json csv output append log-fd save strict skip-unknown dry-run sysroot; do
        says "--$option\\b" out
    done
    exits 0 ctrstat --version
    says '^ctrstat .*[0-9]+\.[0-9]+' out
}

@test "-h is --help in every program" {
    for program in ctrstat ctrlist ctrcheck ctrreport; do
        exits 0 "$program" -h
        same "$(<out)" "$("$program" --help)"
    done
}

@test "a first try that goes wrong is told the way" {
    refused 'milliseconds.*1s' --timeout 1s
    refused 'an event goes after -e' -M cycles
    exits 127 ctrstat -e faults 'ls -l'
    says 'leave out the quotes'
    exits 125 ctrstat --regions
    says 'so it needs one'
    table -o table.json -e faults true
    exits 2 ctrreport show table.json
    says 'with --save FILE'
}

@test "each installed program has a man page that names every long option" {
    install_all
    for program in $(installed_programs); do
        sed 's/\\-/-/g; s/\\f[BIRP]/ /g' "$INSTALLED/share/man/man1/$program.1" |
            grep -Eo -- '--[a-z0-9-]+' | sort -u >named
        long_options "$program" >options
        says '^--help$' options
        same "$program.1 lacks $(comm -23 options named)" "$program.1 lacks "
    done
}

@test "the README's table lists each page of docs once" {
    same "$(sed -n 's/^| \[\(docs.*\.md\)\].*/\1/p' "$SOURCE/README" | sort)" \
        "$(cd "$SOURCE" && printf '%s\n' docs/*.md)"
}

@test "-v says more, and changes no count" {
    need watchpoints
    count -e "$(watchpoint)" work writes 10
    mv err quiet
    count -v -e "$(watchpoint)" work writes 10
    check 'column(.value) == [10]'
    (($(wc -c <err) > $(wc -c <quiet)))
}

@test "a wrong option or value gives 125 and names it" {
    refused no-such-option --no-such-option
    refused yaml --format yaml
    refused cloud --domain user,cloud
    refused domain --domain ''
    refused '-a|-C' -A
    for value in soon -1 1.5x '' 99999999999999999999; do
        refused timeout --timeout "$value"
    done
    for value in x -1 99; do
        refused "log-fd|descriptor" --log-fd "$value"
    done
    refused log-fd --log-fd 1 -o report
    exits 125 ctrstat -e
}

@test "a bad CPU list names the bad part" {
    for part in 0- 1-0 x 1.5 -1 99999999999999999999; do
        refused "$part" -C "0,$part"
    done
    refused 99999 -C 0-99999
    refused 'CPU|empty' -C ''
}

@test "spaces, case and line ends in an event list make no difference" {
    need user
    count -e $' faults , Page-Faults:u,{ MINOR-FAULTS ,\tTask-Clock }\r\n' true
    check 'column(.event) == ["faults", "Page-Faults:u", "MINOR-FAULTS", "Task-Clock"]' \
        'column(.value > 0) | all'
}

@test "an unknown event gets a caret and a suggestion" {
    points_at page-fault cycles,page-fault
    says "mean.*page-faults"
    points_at instrucions 'faults, {cs,instrucions}'
    says "mean.*instructions"
    points_at PAPI_TOT_CY PAPI_TOT_CY
    says "mean.*PAPI_TOT_CYC"
}

@test "a malformed event list gets a caret" {
    for list in '{cs' 'cs}' '{}' '{cs,{faults}}' 'cs,,faults' ',' 'cs faults' cs:z software/config=2 \
        software/config=/ 'software/config=1 name=x/' mem: mem:zz mem:0x1000/9:w mem:0x1000:q r11112222333344445; do
        refused '\^' -e "$list"
    done
    refused 'empty|expected|no event' -e ''
    refused 'empty|expected|no event' -e ' '
}

@test "a huge or hostile event name is refused, and stays text" {
    refused . -e "$(printf '%0100000d' 0 | tr 0 x)"
    refused . -e "$(printf '%0100000d' 0 | tr 0 '{')"
    refused '%s%n' -e '%s%n'
    refused '\\x1b' -e $'a\e[31m\xff'
    never_says $'\e|\xff'
}

@test "--skip-unknown turns an unknown name into a warning and a row" {
    need user
    count 3 --skip-unknown -e no-such-event,faults,nopmu/event=1/ sh -c 'exit 3'
    check 'column(.status) == ["unsupported", "counted", "unsupported"]' \
        'any(.warnings[]; mentions("no-such-event"))'
    refused no-such-event --skip-unknown --strict -e no-such-event,faults
    refused '\^' --skip-unknown -e '{cs'
}

# entries PROGRAM: the options that head a paragraph of its man page.
entries() {
    sed -n '/^\.T[PQ]/{n;s/\\-/-/g;s/\\f[BIRP]/ /g;p}' "$SOURCE/man/$1.1" |
        grep -Eo -- '[ "]--?[a-zA-Z][a-z0-9-]*' | cut -c 2- | sort -u
}

@test "each option, long or short, has an entry in the man page, and no entry is stale" {
    for program in ctrstat ctrlist ctrcheck ctrreport; do
        "$program" --help | grep -Eo -- '^ {2,6}-[^ ]+( -[^ ]+)*' |
            grep -Eo -- ' --?[a-zA-Z][a-z0-9-]*' | cut -c 2- >options
        echo -h >>options
        says '^--version$' options
        same "$program: $(entries "$program" | xargs)" "$program: $(sort -u options | xargs)"
    done
}

@test "--help offers exactly the formats that there are" {
    for program in ctrstat ctrreport; do
        "$program" --format none 2>&1 | sed -n 's/.*the formats are //p' | tr -s ', ' '\n' >known
        says '^json$' known
        ARGP_HELP_FMT=rmargin=500 "$program" --help |
            sed -n 's/ (the default)//; s/ or /, /; s/^ *--format=FORMAT *//p' |
            tr -s ', ' '\n' >offered
        same "$(sort offered)" "$(sort known)"
    done
}

@test "an optional value in the next word gets a hint" {
    need user
    exits 127 ctrstat -e faults --regions process true
    says 'write --regions=process'
}
