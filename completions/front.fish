# fish completion for @PROGRAM@(1)

function __ctrstat_complete
    set -l before (commandline -opc)
    set -l typed (commandline -ct)
    set -l current (string unescape -- "$typed")
    set -l answer (bash -c '@ENGINE@' engine $before "$current")
    set -l rest (string sub -s (math 1 + (string length -- "$answer[2]")) -- "$current")
    switch "$answer[1]"
        case command
            set -e before[1..$answer[2]]
            complete -C (string join -- ' ' (string escape -- $before) "$typed")
        case words
            string join -- \n "$answer[2]"$answer[3..-1]
        case files
            string join -- \n "$answer[2]"(__fish_complete_path "$rest")
        case folders
            string join -- \n "$answer[2]"(__fish_complete_directories "$rest")
    end
end

complete -c @PROGRAM@ -f -a '(__ctrstat_complete)'
