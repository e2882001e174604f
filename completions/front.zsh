#compdef @PROGRAM@
# zsh completion for @PROGRAM@(1)

local -a answer candidates expl
answer=("${(@f)$(bash -c '@ENGINE@' engine "${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}")}")

if [[ $answer[1] == command ]]; then
    shift $answer[2] words
    (( CURRENT -= answer[2] ))
    _normal
    return
fi

# PREFIX has the backslashes that the answer lacks.
while (( ${#${(Q)IPREFIX}} < $#answer[2] )) && compset -p 1; do :; done
candidates=("${(@)answer[3,-1]}")
case $answer[1] in
files) _files ;;
folders) _files -/ ;;
words)
    if [[ $candidates[1] == -* ]]; then
        candidates=("${(@)candidates/$'\t'/:}")
        _describe -o option candidates
    else
        _wanted values expl value compadd -M 'm:{a-zA-Z}={A-Za-z}' -a candidates
    fi
    ;;
esac
