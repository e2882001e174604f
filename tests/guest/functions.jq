# The true shares of the functions of exact-shares and exact-halves, in instructions and in cycles.
def true_shares: {
    "exact-shares": {long_three: 0.15, long_seven: 0.35, short_three: 0.15, short_seven: 0.35},
    "exact-halves": {parent: 0.5, child: 0.5}
};

# One report's estimate and interval for each function, as shares of the total. A function with no
# sample has no row. The report then says only that it is part of what is not attributed.
def estimates:
    .total.counts[0].value as $total
    | def row($name): first(.counts[] | select(.scope.function == $name));
    (true_shares[.command[0]] | to_entries[]) as {key: $function, value: $share}
    | (row($function) // {value: 0, ci95: [0, row("(not attributed)").ci95[1] // 0]})
    | {$function, $share, estimate: (.value / $total), low: (.ci95[0] / $total), high: (.ci95[1] / $total)};

# For an array of reports: how often each function's interval held its true share.
def coverage:
    map(estimates) | group_by(.function) | map({
        function: .[0].function,
        share: .[0].share,
        runs: length,
        held: map(select(.low <= .share and .share <= .high)) | length,
        mean: (map(.estimate) | add / length),
        width: (map(.high - .low) | add / length)
    });
