#!/usr/bin/env bats
# shellcheck disable=SC2016 # The shells under test expand these.
# The installed completions, in real shells. Bash and zsh get keys on a terminal: Tab completes,
# Ctrl-X Ctrl-A inserts every candidate, and Ctrl-X Ctrl-S saves the line. Fish has `complete -C`.

load helper
load installed

setup_file() {
    install_all
    cat >"$INSTALLED/bashrc" <<'RC'
source /usr/share/bash-completion/bash_completion
complete -W --planted target
bind '"\C-x\C-a": insert-completions'
bind -x '"\C-x\C-s": printf "%s\n" "$READLINE_LINE" >>lines; READLINE_LINE='
RC
    cat >"$INSTALLED/.zshrc" <<'RC'
fpath=($ZDOTDIR/share/zsh/site-functions $fpath)
autoload compinit && compinit -u -C
_target() { compadd -- --planted }
compdef _target target
insert-all() { _main_complete; compstate[insert]=all }
save() { print -r -- $BUFFER >>lines; BUFFER= }
zle -C insert-all complete-word insert-all
zle -N save
bindkey -e
bindkey '^X^A' insert-all '^X^S' save '^I' complete-word
RC
}

# press bash|zsh KEYS LINE...: types each line and then the keys, and leaves the results in "lines".
press() {
    need "$1" script
    [[ $1 == zsh || -e /usr/share/bash-completion/bash_completion ]] ||
        skip "bash-completion is not installed"
    local start='exec zsh -d -i' line
    [[ $1 == zsh ]] || start='exec bash --rcfile "$ZDOTDIR/bashrc" -i'
    rm -f lines
    for line in "${@:3}"; do
        printf '%s%s\030\023' "$line" "$2"
    done >keys
    echo exit >>keys
    # Keys that come before the line editor starts would meet the terminal's own editing.
    mkfifo terminal
    { eventually test -e ready && cat keys; } >terminal 3>&- &
    at_home ZDOTDIR="$INSTALLED" timeout 120 script -qec "stty raw; touch ready; $start" \
        /dev/null <terminal >screen 3>&- || fail "$(<screen)"
    rm terminal ready
}

at_home() {
    env HOME="$PWD" XDG_CONFIG_HOME="$PWD" XDG_DATA_HOME="$PWD" XDG_DATA_DIRS="$INSTALLED/share" \
        PATH="$INSTALLED/bin:$PWD/bin:$PATH" SHELL=/bin/sh TERM=xterm INPUTRC=/dev/null "$@"
}

# in_fish CODE LINE...
in_fish() {
    need fish
    # With this folder in place, fish does not set about reading every man page.
    mkdir -p fish/generated_completions
    at_home fish -c "complete -c target -l planted; $1" -- "${@:2}"
}

# offered SHELL LINE: leaves the candidates, sorted, in "offers".
offered() {
    if [[ $1 == fish ]]; then
        in_fish 'complete -C $argv[1] | cut -f 1' "$2" >offers
    else
        press "$1" $'\030\001' "$2"
        local -r line=$(<lines)
        xargs printf '%s\n' <<<"${line#"${2% *}"}" >offers
    fi
    sort -u -o offers offers
}

# completes SHELL [TYPED ADDED]...: Tab adds that to each line, apart from closing its last word.
completes() {
    local -r shell=$1
    local -a typed=()
    shift
    rm -f expected
    while (($# > 0)); do
        typed+=("$1")
        printf '%s\n' "$1$2" >>expected
        shift 2
    done
    if [[ $shell == fish ]]; then
        in_fish 'for line in $argv
            set -l found (complete -C $line | cut -f 1)
            set -l rest (string replace -r -- "(\\\\ |[^ \x27])*\$" "" $line)
            test (count $found) = 1; and set line $rest(string replace -a -- " " "\ " $found)
            printf "%s\n" $line
        end' "${typed[@]}" >lines
    else
        press "$shell" $'\t' "${typed[@]}"
    fi
    diff <(sed 's/ $//' expected) <(sed -E "s/'? ?$//" lines)
}

offers_every_option() {
    local program
    for program in $(installed_programs); do
        long_options "$program" >options
        says '^--help$' options
        offered "$1" "$program --"
        diff options offers
    done
}

completes_values() {
    mkdir folder-only 'two words'
    touch 'two words/inner' folder-file report-file
    completes "$1" \
        'ctrstat --no-inh' erit \
        'ctrstat --format j' son \
        'ctrstat --format=t' able \
        'ctrstat --form c' sv \
        'ctrstat --multiplex p' asses \
        'ctrstat --multiplex=k' ernel \
        'ctrstat --slice rep' '' \
        'ctrstat --sweep cb' ox \
        'ctrstat --domain user,hy' pervisor \
        'ctrstat -o rep' ort-file \
        'ctrstat -o two\ words/in' ner \
        'ctrstat --save=rep' ort-file \
        'ctrstat --sysroot fol' der-only/ \
        'ctrstat --timeout rep' ''
}

completes_names() {
    printf '\xef\xbb\xbfEVENT, from_a_file, NOT_DERIVED, faults\r\n' >events.csv
    completes "$1" \
        'ctrstat -e task-cl' ock \
        'ctrstat -aePAPI_TOT_CY' C \
        'ctrstat --event=cs:u,task-cl' ock \
        "ctrstat -e '{cs,task-cl" ock \
        'ctrstat -e power9::PM_INST_CMPL_ALT3,power9::PM_1PLUS_PPC_C' MPL \
        'ctrstat --pmu power9 -e cs,PM_1PLUS_PPC_C' MPL \
        'ctrstat --pmu=power9 -e PM_1PLUS_PPC_C' MPL \
        'ctrstat --pmu sierra-fo' rest \
        'ctrlist --pmu=sierra-fo' rest \
        'ctrlist --pmu power9 --encode PM_CYC PM_1PLUS_PPC_C' MPL \
        'ctrlist --pmus sierra-fo' rest \
        'ctrstat --define mine=task-cl' ock \
        'ctrstat --define my_own=faults -e my_o' wn \
        'ctrstat --events-file events.csv -e from_a' _file \
        'ctrstat --pmu emr -e cs,uops_issued.an' y \
        'ctrstat --pmu adl -e cpu_atom/topdown_be_bound.reord' er_buffer/ \
        'ctrstat --pmu spr -M ipc,tma_bad_speculation_g' roup \
        'ctrstat --pmu power9 -M ipc,ip' c
    if [[ $(uname -m) == x86_64 ]]; then
        completes "$1" 'ctrstat --pmu skx -e cs:u,BR_INST_RETIRED:NEAR_RET' URN \
            'ctrstat --pmu skx -e br_inst_retired.near_ret' urn \
            'ctrstat -e PM_1PLUS_PPC_C' ''
    fi

    offered "$1" 'ctrstat --pmu power9 -e pm_cyc_a'
    same "$(xargs <offers)" 'PM_CYC_ALT PM_CYC_ALT2 PM_CYC_ALT3'
    offered "$1" 'ctrstat --pmu power9 -e PM_'
    same "$(wc -l <offers)" 958
}

hands_over() {
    mkdir bin
    install /dev/null bin/target
    install /dev/null bin/planted-program
    completes "$1" \
        'ctrstat planted-pro' gram \
        'ctrstat -a -- planted-pro' gram \
        'ctrstat target --p' lanted \
        'ctrstat -e cs:u,faults --format=csv -ao file -C0 target -e --p' lanted \
        'ctrstat --timeout 5 -- target --p' lanted
}

@test "bash offers every long option of every program" { offers_every_option bash; }
@test "zsh offers every long option of every program" { offers_every_option zsh; }
@test "fish offers every long option of every program" { offers_every_option fish; }

@test "bash completes choices, files and folders" { completes_values bash; }
@test "zsh completes choices, files and folders" { completes_values zsh; }
@test "fish completes choices, files and folders" { completes_values fish; }

@test "bash completes event, metric and PMU names" { completes_names bash; }
@test "zsh completes event, metric and PMU names" { completes_names zsh; }
@test "fish completes event, metric and PMU names" { completes_names fish; }

@test "bash hands over to the command after the options" { hands_over bash; }
@test "zsh hands over to the command after the options" { hands_over zsh; }
@test "fish hands over to the command after the options" { hands_over fish; }

@test "-p and -t offer the ids of running tasks" {
    offered bash 'ctrstat -p 1,'
    grep -qx "1,$$" offers
    offered bash 'ctrstat --tid '
    grep -qx "$$" offers
}

@test "ctrreport's subcommands are offered first, and then files" {
    touch merged-run.json
    for shell in bash zsh fish; do
        completes "$shell" 'ctrreport mer' ge 'ctrreport --format json di' ff \
            'ctrreport show mer' ged-run.json 'ctrreport merge --format pro' metheus
    done
}

@test "ctrcheck's checks and subcommands are offered where they may stand" {
    completes bash 'ctrcheck doc' tor 'ctrcheck --json overh' ead 'ctrcheck million cali' brated \
        'ctrcheck million doc' '' 'ctrcheck doctor mill' '' 'ctrcheck overhead -e cs,page-f' aults
    completes zsh 'ctrcheck doc' tor
    completes fish 'ctrcheck doc' tor
}
