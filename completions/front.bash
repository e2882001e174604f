# bash completion for @PROGRAM@(1)
# shellcheck shell=bash

# Readline replaces only what follows an open quote or, without one, the last : or =.
_ctrstat_reply() {
    local -r kept=${cur%"$1"} breaks=${COMP_WORDBREAKS//[^:=]/}
    local fixed='' candidate
    if [[ $cur == *[\'\"]* ]]; then
        fixed=${cur%"${cur##*[\'\"]}"}
    elif [[ -n $breaks ]]; then
        fixed=${cur%"${cur##*["$breaks"]}"}
    fi
    for candidate in "${@:2}"; do
        candidate=$kept${candidate%%$'\t'*}
        COMPREPLY+=("${candidate:${#fixed}}")
    done
}

# _ctrstat_hand_over N: to the command after N words, which COMP_WORDS has split at : and =.
_ctrstat_hand_over() {
    local own offset=0
    printf -v own %s "${words[@]:0:$1}"
    while [[ -n $own ]] && ((offset < COMP_CWORD)); do
        own=${own:${#COMP_WORDS[offset]}}
        offset=$((offset + 1))
    done
    _command_offset "$offset"
}

_ctrstat() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword
    _init_completion -n := || return

    local -a line=("${words[@]:0:cword}" "$cur") answer
    line=("${line[@]//[\'\"\\]/}")
    mapfile -t answer < <(bash -c '@ENGINE@' engine "${line[@]}")
    case ${answer[0]-} in
    command) _ctrstat_hand_over "${answer[1]}" ;;
    words) _ctrstat_reply "${line[cword]#"${answer[1]}"}" "${answer[@]:2}" ;;
    files | folders)
        # Readline cannot complete a file's name that is joined to a short option.
        [[ ${answer[1]} != -[!-]* ]] || return
        cur=${cur#"${answer[1]}"}
        if [[ ${answer[0]} == files ]]; then _filedir; else _filedir -d; fi
        ;;
    esac
}

complete -F _ctrstat @PROGRAM@
