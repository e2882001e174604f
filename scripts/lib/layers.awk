# Checks that includes run one way between the folders of src/. Takes paths that begin "src/".

BEGIN {
    count = split("cmd check list explain replay format print run lib job result counter plan metric event vendor symbol machine sys expr base",
                  order, " ")
    for (i = 1; i <= count; i++)
        depth[order[i]] = i
}

function refuse(why) {
    printf "%s:%d: %s\n", FILENAME, FNR, why
    refused = 1
}

# The folder of src/ that a path is in, or "" for a file at the top.
function layer(path) {
    return path ~ /\// ? substr(path, 1, index(path, "/") - 1) : ""
}

# Whether a header offers a way to count.
function counts(header, to) {
    return to ~ /^(run|lib|job|counter|plan)$/ || header == "sys/perf.h"
}

# Whether a header can be used with no machine to count on.
function is_pure(header, to) {
    return to ~ /^(format|print|result|expr|base)$/
}

FNR == 1 {
    from = layer(substr(FILENAME, length("src/") + 1))
    if (from != "" && !(from in depth))
        refuse("src/" from " has no place in the order of scripts/lib/layers.awk")
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ {
    split($0, parts, /["<>]/)
    header = parts[2]
    to = layer(header)
    if (from == "check" && header == "linux/perf_event.h")
        refuse("src/check counts through ctrstat.h alone, so it may not include " header)
    if (to == "perfmon" && FILENAME != "src/vendor/libpfm.c")
        refuse("only src/vendor/libpfm.c may include libpfm4")
    # The system has a sys/ folder too.
    if ($0 ~ /include[ \t]*</ && (!(to in depth) || system("test -e 'src/" header "'") != 0))
        next
    if (header == "config.h" || header == "ctrstat.h")
        next
    if (!(to in depth) || header ~ /\.\.\//)
        refuse("write this include as \"folder/file.h\", from src/")
    else if (from == "" || (from in depth && depth[to] < depth[from]))
        refuse("src/" from " may not include " to "/, which is above it")
    else if (from == "check" && counts(header, to))
        refuse("src/check counts through ctrstat.h alone, so it may not include " header)
    else if (from ~ /^(format|print|result)$/ && !is_pure(header, to))
        refuse("src/" from " works on saved reports too, so it may not include " header)
}

/^[ \t]*#[ \t]*(if|elif).*(__x86_64__|__i386__|__aarch64__|__powerpc|__s390|__riscv)/ {
    if (FILENAME !~ /\/arch\//)
        refuse("code for one architecture belongs in an arch/ folder")
}

END { exit refused }
