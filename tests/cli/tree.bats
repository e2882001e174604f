#!/usr/bin/env bats
# How top-down trees are shown, from the made-up reports of tree_reports.py.

load helper

REPORTS=$BATS_FILE_TMPDIR/reports

setup_file() {
    mkdir "$REPORTS" && cd "$REPORTS" || return
    "$PYTHON" -B "$SOURCE/tests/cli/tree_reports.py"
}

# show NAME [OPTION...]: leaves the output in "err", and the same on one line in "flat".
show() {
    ctrreport show "${@:2}" "$REPORTS/$1.json" >err
    flatten
}

flatten() {
    tr -s ' \n' ' ' <err >flat
}

@test "a tree has branches, bars and marks, and ends with its bottleneck and the next step" {
    show two
    same "$(grep -A8 Top-down err)" ' Top-down, 2.0M cycles, in % of slots
  retiring             24.0%  ######...................
  |- light_operations  20.0%  #####....................
  `- heavy_operations   4.0%  #........................
  frontend_bound       16.0%  ####.....................  over 15%
  backend_bound        56.0%  ##############...........  over 20%
  |- memory_bound      44.0%  ###########..............  over 20%
  `- core_bound        12.0%  ###......................  over 10%
  bad_speculation       4.0%  #........................'
    says 'The main bottleneck is memory_bound, at 44.0% of slots: loads and stores waited' flat
    says "'ctrlist --import', and run: ctrstat --topdown --td-level 3 ./app $" flat
    fits_80_columns
    show one
    says "To look deeper, run: ctrstat --topdown --td-level 2 -e 'a b' ./app $" flat
}

@test "the counts behind a tree show on request, and always in the formats for programs" {
    for format in table markdown html; do
        show one --format $format
        never_says 'td.{1,2}cycles'
        show one --format $format --show-counts
        says 'td.{1,2}cycles'
    done
    show two --csv
    says ',parent,level,exceeds_threshold,object,function,'
    says '^td_cycles,2000000,.*,,,,,[^,]+Z,$'
    says '^retiring,24,.*,,1,false,,,,,[^,]+Z,$'
    says '^memory_bound,44,.*,backend_bound,2,true,,,,,[^,]+Z,$'
    show one -j
    says 'backend_bound", "metric-threshold" : "bad"'
    says 'retiring", "metric-threshold" : "good"'
}

@test "no bottleneck is named unless the tree shows one" {
    show even
    says 'No bottleneck stands out' flat
    never_says 'td-level'
    show gap
    says 'No bottleneck can be named, as frontend_bound has no value' flat
    never_says 'td-level'
    show wild
    says 'No bottleneck can be named, as backend_bound is far outside 0 to 100%.*multiplex passes' flat
    never_says 'td-level'
    show none
    says '^ Top-down: unsupported \[1\]$'
    says "No bottleneck can be named, as the tree's events could not be counted" flat
    never_says '0\.0%|td-level'
    show heavy
    says 'retiring +42.0% .* over threshold$'
    says 'main bottleneck is backend_bound, at 30.0%' flat
}

@test "a share from multiplexed counts says so" {
    show scaled
    says 'memory_bound +~44.0% .* over 20%; scaled, ran 50% \[1\]$'
    says 'at about 44.0% of slots' flat
    fits_80_columns
}

@test "the whole of a split by CPU is weighted by cycles, and each CPU gets a line" {
    show by-cpu
    # CPU4 ran 5,000 of 16,000 cycles: (5 * 56 + 11 * 12) / 16 and (5 * 16 + 11 * 44) / 16.
    says '^  backend_bound +25.8% .* over 20%$'
    says '^  frontend_bound +35.2% .* over 15%$'
    says '^  CPU4 +5.0K +24.0% +\* 16.0% +\* 56.0% +4.0% +20.0%$'
    says 'main bottleneck is frontend_bound.*Elsewhere the bottleneck is memory_bound for CPU4\.' flat
    says 'td-level 2 -a -A$'
    fits_80_columns
    # A chart over time is weighted too, (9 * 56 + 12) / 10, and an idle CPU takes nothing from it.
    show cpu-ticks
    says '^ Top-down for CPU2, 0 cycles: nothing ran$'
    never_says '\[1\]'
    show cpu-ticks --format html
    says 'backend_bound</b> <small>mean of 3 CPUs: mean 51.60, [^;]*</small>'
}

@test "tasks are listed from the busiest, and a few regions or kinds of core are each drawn" {
    show by-task
    says 'by process, the busiest 24 of 30' flat
    same "$(grep -o 'cc1 [0-9]*' err | sed -n '1p;$p' | xargs)" 'cc1 130 cc1 107'
    show by-region
    says '^ Top-down for region solve, 3 calls, 500.0K cycles'
    says 'Elsewhere the bottleneck is frontend_bound for region </title>' flat
    show hybrid
    says 'For cpu_core, which ran the most cycles, the main bottleneck is frontend_bound' flat
    says 'backend_bound for cpu_atom' flat
}

@test "merged ranks keep a tree for each kind of core" {
    for rank in 0 1; do
        jq ".launch = {rank: $rank, size: 2}" "$REPORTS/hybrid.json" >"$rank.json"
    done
    ctrreport merge --json 0.json 1.json >report.json
    check '[.metrics[] | select(.name == "backend_bound") | [.scope.box, .value]]
        == [["cpu_atom", 56], ["cpu_core", 12]]'
    ctrreport show report.json >err
    flatten
    says 'count again with --td-level 2' flat
}

@test "an interval takes a line at level 1 and a tree below that, and the total follows" {
    show ticks
    same "$(grep -A3 ' time ' err)" '     time   cycles  retiring  frontend_bound  backend_bound  bad_speculation
    0.100     2.0M     40.0%         * 44.0%          12.0%             4.0%
    0.200     2.0M     24.0%         * 16.0%        * 56.0%             4.0%
    0.300     2.0M     60.0%           12.0%          18.0%            10.0%'
    says 'In total .* main bottleneck is backend_bound' flat
    show deep-ticks
    same "$(awk '/- memory_bound/ { print $3 }' err | xargs)" '8.0% 44.0% 10.0% 44.0%'
}

@test "margins and changes of shares are in points, beside the change in cycles" {
    show old
    says '^  backend_bound +56.0% +\+-0.5 +#'
    ctrreport diff "$REPORTS"/{old,tuned}.json >err
    flatten
    says '^  td_cycles .* -40.00% .* lower$'
    never_says '^  slots'
    says '^  \|- memory_bound +\* 44.0% +8.0% +-36.00 +\+-0.97 +lower$'
    says 'In #1, the main bottleneck is memory_bound.*In #2, the main bottleneck is frontend_bound' flat
    says 'td-level 3 --compare .\./old'
    jq '.metrics |= map(.stats.stddev = 0)' "$REPORTS/old.json" >a.json
    jq '.metrics[].value += 1e-6' a.json >b.json
    ctrreport diff a.json b.json >err
    says '^  retiring +24.0% +24.0% +0.00 .* same$'
}

@test "a vendor's node is not called a share of slots, and is explained by the node above it" {
    jq '.metrics += [.metrics[2] | .name = "dram_bound" | .parent = "memory_bound" | .level = 3 | .unit = "%"
        | del(.has_importable_children)]' "$REPORTS/two.json" >deep.json
    ctrreport show deep.json >err
    flatten
    says 'in % of slots, but imported nodes often of cycles'
    says '^  \|  `- dram_bound +44.0% '
    says 'bottleneck is dram_bound, at 44.0%. It is under memory_bound: loads and stores' flat
    says "'ctrlist --metrics dram_bound' has the vendor's description" flat
    never_says 'td-level'
}

@test "Markdown has the tree as a table" {
    show two --format markdown
    says '^\| \*\*└ memory\\_bound\*\* \| \*\*44.0%\*\* \|  \| (█){11}(░){14} \| over 20% \|$'
    says '^    ctrstat --topdown --td-level 3 ./app$'
}

@test "a node whose parent is missing, or is the node itself, is still shown" {
    jq '.metrics |= map(select(.name != "retiring") | if .name == "core_bound" then .parent = .name else . end)' \
        "$REPORTS/two.json" >odd.json
    ctrreport show odd.json >err
    says '^  light_operations +20.0%'
    says '^  core_bound +12.0%'
}

@test "functions get a line each, with the busiest first and their names shortened" {
    show by-function
    fits_80_columns
    says 'Top-down by function, the busiest 24 of 30' flat
    says '^  mesh::Grid<...>::step1\(...\) +30.0K +40.0% '
    says 'Elsewhere the bottleneck is frontend_bound for mesh::Grid<...>::step1\(...\)' flat
}
