# shellcheck shell=bash
# Works out a completion for any of the programs and any shell. Options, their values' names and
# their choices come from the program's --help, and event, metric and PMU names from ctrlist.
#
# The arguments are the line's words without their quoting, up to the cursor. The answer's lines are:
#   words, files, folders or command
#   the start of the last word, which stays as it is; for command, the number of words before it
#   for words, each candidate for the rest, and perhaps a tab and what it means

words=("${@/#\~\//$HOME/}")
program=${words[0]}
current=${!#}
ctrlist=${program%"${program##*/}"}ctrlist
export LC_ALL=C

# By each spelling of an option: its long name, the name of the value it needs, and its help.
declare -A long_name needs meaning
# By long name, the options on the line: their values, each followed by a newline.
declare -A given

read_help() {
    local -r option='^ {2,6}(-[^ ]+( [^ ]+)*) *(.*)'
    local line forms form name value
    while IFS= read -r line; do
        [[ $line != Usage:* && $line != '  or: '* ]] || operands+=$line
        [[ ! $line =~ ^\ \ ([a-z]+)\ \  ]] || listed+=${BASH_REMATCH[1]}$'\n'
        [[ $line =~ $option ]] || continue
        forms=${BASH_REMATCH[1]}
        name=${forms##*, }
        value=${name#"${name%%[[= ]*}"}
        # An optional value, in brackets, never takes the next word.
        [[ $value != \[* ]] || value=
        for form in ${forms//, / }; do
            [[ $form == -* ]] || continue
            form=${form%%[[=]*}
            long_name[$form]=${name%%[[= ]*} needs[$form]=${value:1} meaning[$form]=${BASH_REMATCH[3]}
        done
    done < <(ARGP_HELP_FMT=opt-doc-col=100,rmargin=2000 "$program" --help)
}

# read_option WORD: sets $option to the option in WORD that needs a value, if any, and $head to the
# part of WORD before that value. Like getopt, it takes -ae and a long option's start.
read_option() {
    local name=${1%%=*} i
    option='' head=$1
    if [[ $1 == --* ]]; then
        [[ -n ${long_name[$name]} ]] || name=$(compgen -W "${!long_name[*]}" -- "$name")
        [[ -n $name && -n ${long_name[$name]} ]] || return
        [[ $1 != *=* ]] || head=${1%%=*}=
        [[ -n ${needs[$name]} ]] && option=${long_name[$name]} || given[${long_name[$name]}]=$'\n'
        return
    fi
    for ((i = 1; i < ${#1}; i++)); do
        name=-${1:i:1}
        [[ -z ${needs[$name]} ]] || { option=${long_name[$name]} head=${1:0:i+1} && return; }
    done
}

answer() {
    printf '%s\n' "$@"
    exit
}

# offer KEPT CANDIDATES: answers with the lines that go on from the current word. Names are the same
# in any case, but a mix of cases has no common start for the shell to insert.
offer() {
    local -r stem=${current#"$1"}
    local spelling found
    for spelling in "$stem" "${stem^^}" "${stem,,}"; do
        found=$(start=$spelling awk 'BEGIN { start = ENVIRON["start"] }
            NF && substr($0, 1, length(start)) == start && !seen[$0]++' <<<"$2")
        [[ -z $found ]] || answer words "$1" "$found"
    done
    answer words "$1"
}

# names [OPTION...]: asks ctrlist about the machine that the line describes.
names() {
    local -a context=()
    local name value
    for name in --pmu --catalog --sysroot; do
        [[ $name != --pmu || $* != *--pmu* ]] || continue
        while IFS= read -r value; do
            [[ -z $value ]] || context+=("$name=$value")
        done <<<"${given[$name]}"
    done
    "$ctrlist" --names "${context[@]}" "$@"
}

defined_names() {
    cut -d = -f 1 <<<"${given[--define]// /}"
    local file
    while IFS= read -r file; do
        [[ ! -f $file ]] || sed -En 's/^[^#[:alpha:]]*(EVENT|PRESET)[", \t]+([^", \t]+).*/\2/Ip' <"$file"
    done <<<"${given[--events-file]}"
}

# offer_events KEPT: also after a PMU's name and ::, and with the modifiers of a whole name.
offer_events() {
    local -r stem=${current#"$1"}
    [[ $stem != *::* ]] || offer "$1${stem%%::*}::" "$(names --pmu="${stem%%::*}")"
    local events
    events=$(names; defined_names)
    if [[ $stem == *:* ]] && grep -Fqix -- "${stem%:*}" <<<"$events"; then
        events+=$(printf '\n%s' "${stem%:*}":{u,k,h})
    fi
    # A dot also stands before a unit mask of libpfm4's, on a CPU that has no catalog.
    if [[ $stem == *.* ]] && ! grep -Fqi -- "$stem" <<<"$events"; then
        events=$(tr ':[:upper:]' '.[:lower:]' <<<"$events")
    fi
    # Between a PMU's slashes, sysfs has whole names, and the catalog has bare ones.
    if [[ $stem == ?*/* && $stem != */*/* ]]; then
        events+=$'\n'$(names -- "${stem%%/*}/*" | pmu=${stem%%/*} awk '!/\// { print ENVIRON["pmu"] "/" $0 "/" }')
    fi
    offer "$1" "$events"
}

# choices OPTION: the words of a value named a|b|c, or of help that ends "a, b (remark) or c".
choices() {
    local -r word='[a-z0-9-]+'
    if [[ ${needs[$1]} == *\|* ]]; then
        tr '|' '\n' <<<"${needs[$1]}"
    else
        sed -E "s/ \([^)]*\)//g; s/;.*//; s/.*: //; /^($word, )*$word or $word\$/!d
            s/, | or /\n/g" <<<"${meaning[$1]}"
    fi
}

# complete_value OPTION KEPT
complete_value() {
    local -r value=${current#"$2"}
    local -r earlier_items=$2${value%"${value##*[,\{ ]}"}
    case "$1 ${needs[$1]}" in
    '--event '* | '--pfm-events '*) offer_events "$earlier_items" ;;
    '--metrics '*) offer "$earlier_items" "$(names --metrics)" ;;
    '--pmu '*) offer "$2" "$(names --pmus)" ;;
    *PIDS) offer "$earlier_items" "$(set +f && cd /proc && printf '%s\n' [0-9]*)" ;;
    *TIDS) offer "$earlier_items" "$(set +f && printf '%s\n' /proc/[0-9]*/task/* | cut -d/ -f5)" ;;
    *FORMULA) [[ $value != *=* ]] || offer_events "$2${value%"${value##*[=+*/( ]}"}" ;;
    *FILE) answer files "$2" ;;
    *DIR) answer folders "$2" ;;
    *LIST) offer "$earlier_items" "$(choices "$1")" ;;
    esac
    offer "$2" "$(choices "$1")"
}

# The words that --help lists. One with a usage line of its own is a subcommand, and stands alone.
listed_operands() {
    local word typed=''
    for word in $listed; do
        [[ " ${words[*]:1:${#words[@]}-2} " != *" $word "* ]] || typed+=" $word"
    done
    for word in $typed; do
        [[ $operands != *"] $word"* ]] || return
    done
    for word in $listed; do
        [[ -n $typed && ("$typed " == *" $word "* || $operands == *"] $word"*) ]] || echo "$word"
    done
}

complete_operand() {
    local mode
    case $operands in
    *COMMAND*) answer command $((${#words[@]} - 1)) ;;
    *CHECK*) offer '' "$(listed_operands)" ;;
    *PATTERN*)
        for mode in --presets --metrics --pmus; do
            [[ -z ${given[$mode]} ]] || offer '' "$(names "$mode")"
        done
        [[ -n ${given[--decode]} ]] || offer_events ''
        ;;
    *'] show FILE'*)
        [[ -n $has_operand ]] || offer '' "$(grep -Eo '\] [a-z]+' <<<"$operands" | cut -c 3-)"
        answer files ''
        ;;
    *FILE*) answer files '' ;;
    esac
    answer words ''
}

complete_option() {
    local name
    offer '' "$(for name in "${!long_name[@]}"; do
        printf '%s\t%s\n' "$name" "${meaning[$name]}"
    done | sort)"
}

set -f
exec 2>/dev/null </dev/null
operands='' has_operand='' listed='' option='' options_ended=''
read_help

for ((n = 1; n < ${#words[@]} - 1; n++)); do
    word=${words[n]}
    if [[ -n $option ]]; then
        given[$option]+=$word$'\n' option=
    elif [[ -n $options_ended || $word != -?* ]]; then
        [[ $operands != *COMMAND* ]] || answer command "$n"
        has_operand=yes
    elif [[ $word == -- ]]; then
        options_ended=yes
    else
        read_option "$word"
        if [[ -n $option && ($head != "$word" || $word == *=) ]]; then
            word=${word#"$head"}
            given[$option]+=${word/#\~\//$HOME/}$'\n' option=
        fi
    fi
done

[[ -z $option ]] || complete_value "$option" ''
[[ -z $options_ended && $current == -* ]] || complete_operand
read_option "$current"
[[ -z $option || ($head == "$current" && $current != *=) ]] || complete_value "$option" "$head"
complete_option
