#!/usr/bin/env bats
# --format html. A browser lays all the pages out once, and html_probe.js says what it shows.
# shellcheck disable=SC2016

load helper

PAGES=$BATS_FILE_TMPDIR/pages

setup_file() {
    mkdir "$PAGES" && cd "$PAGES" || return
    "$PYTHON" "$SOURCE/tests/cli/html_reports.py"
    "$PYTHON" -B "$SOURCE/tests/cli/tree_reports.py"
    "$PYTHON" -B "$SOURCE/tests/cli/profile_reports.py"
    for name in long cpus base boxes tasks regions region-tree markup by-cpu by-region hardware; do
        "$BUILD/ctrreport" show --format html -o "$name.html" "$name.json"
    done
    "$BUILD/ctrreport" merge --format html -o ranks.html rank.*.json
    "$BUILD/ctrreport" diff --format html -o gate.html --limit faults=+1% --limit cycles=+1% \
        base.json new.json || [[ $? == 2 ]]
}

# Each page is light on a desk, and dark on a phone.
lay_out() {
    local page name flags=()
    has root && flags=(--no-sandbox) # Chromium refuses to start as root otherwise.
    {
        echo "<!DOCTYPE html><meta charset=utf-8><script>$(<"$SOURCE/tests/cli/html_probe.js")</script>"
        for page in "$PAGES"/*.html; do
            name=$(basename "$page" .html)
            echo "<iframe name=$name src=$name.html width=1100 style=color-scheme:light></iframe>"
            echo "<iframe name=$name src=$name.html width=340 style=color-scheme:dark></iframe>"
        done
    } >"$PAGES/frames.htm"
    HOME=$PWD timeout 120 chromium --headless "${flags[@]}" --disable-gpu --no-first-run \
        --disable-background-networking --disable-component-update --disable-dev-shm-usage \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile" \
        --allow-file-access-from-files --dump-dom "file://$PAGES/frames.htm" >dom 2>err 3>&-
    sed -n 's|.*<body>\(.*\)</body>.*|\1|p' dom | base64 -d >"$PAGES/shown"
}

# shows NAME FILTER...: each holds for that page, at both widths.
shows() {
    need chromium
    ! grep -q '^CFLAGS = .*-fsanitize' "$BUILD/Makefile" || skip "the plain build runs this"
    [[ -s $PAGES/shown ]] || lay_out
    local filter filters=('length >= 2')
    jq --arg name "$1" '{pages: [.pages[] | select(.name | test($name))]}' "$PAGES/shown" >report.json
    for filter in "${@:2}"; do
        filters+=("all($filter)")
    done
    check "${filters[@]/#/.pages | }"
}

@test "every page follows the colour scheme, fits its screen, is legible and fetches nothing" {
    shows . '.isDark == (.scheme == "dark")' '.overflow == 0' '.cutLabels == 0' \
        '.contrast >= 4.5' '.active == 0' '.unlabelled == 0'
}

@test "a long series keeps its one spike and its one dip, and what was not measured is a gap" {
    shows long '.sections == ["counts", "timeline"]' '.units == ["events/s", "time (s)"]' \
        '.band[0][2:] == [0, 100]' '.gap == [[20, 30, 0, 100]]' '.strokes == [2]' \
        '.captions[0] | test("peak 400.0K events/s at 3.334.s; no value in 500 intervals")' \
        '.rows[2] == ["cycles [1]", "no value", "unsupported", ""]'
}

@test "among many CPUs a spike keeps its place, and a sum says what it lacks" {
    shows cpus '.sections == ["counts", "timeline", "scopes"]' '.h7 == [[35, 40, 56, 59]]' \
        '.rows[1][:3] == ["cs [1] sum of 95 of 96 CPUs", "280,060", "partial"]' \
        '.gap[-1] == [99, 100, 0, 100]'
}

@test "each run is a dot, with the interval of their mean" {
    shows base '.sections == ["counts", "runs"]' '.band[0] == [0, 100, 1, 99]' \
        '[.data[:5][] | (.[2] + .[3]) / 10 | round * 5] == [50, 0, 75, 100, 25]' \
        '.captions[0] | test("mean 1,000 ± 1.96; min 998, median 1,000, max 1,002")'
}

@test "a gate's rulings come with the changes and their intervals" {
    shows gate '.sections == ["changes-2", "runs"]' '.band[0][:2] == [69, 81]' \
        '.banners | length == 2 and any(test("^REGRESSION.*faults")) and any(test("^CANNOT.*cycles"))' \
        '.rows[1:3] | map([.[0], .[2]]) == [["faults", "higher +2.00%"], ["cycles", "not compared"]]'
}

@test "a heat map has each box's figure, and no shade for one that was not counted" {
    shows boxes '.rows[4:7] | map(.[1:3]) == [["~1,000", "5,000"], ["2,000", "not-counted"], ["3,000", "7,000"]]' \
        '[.shades[0, 3, 7, 10]] == ["h0", "h2", "faint", "h7"]'
}

@test "tasks and regions have bars as long as their counts" {
    shows tasks '[.data[][1]] == [10, 60, 30]' '.rows[3] == ["make 11", "", "100.0%", "10.0%", "100"]'
    shows regions '.sections == ["counts", "regions"]' '[.data[][1]] == [25, 100]' \
        '.rows[1][1] == "1,000"' 'any(.rows[]; . == ["faults", "800", "100", "200", "300", "50"])'
}

@test "the tree of regions has bars as long as their shares of the run" {
    shows region-tree '[.data[:2][][1]] == [80, 25]' 'any(.rows[]; . == ["main", "900", "600"])'
}

@test "one slow rank among many stands out, and is named" {
    shows ranks '.rows[1][1] == "300,000"' '.reach[0] | .[0] == 41 and .[2:] == [67, 100]' \
        '.captions[1] | test("max 3,990 \\(node rank 123\\); imbalance 299.0%")'
}

@test "a user's text stays text" {
    shows markup '.title | contains("</title><script>")' \
        '.banners[0] | endswith("<img src=x>\"'\''&amp;")'
}

@test "a page is small however long the run, and has no markup of the user's" {
    (($(wc -c <"$PAGES/long.html") < 25000))
    never_says '<script|<img' "$PAGES/markup.html"
    never_says '<script|<img' "$PAGES/tasks.html"
}

@test "figures at the ends of what a number can hold give no broken shape" {
    jq '.counts[0].value = 1e308 | .counts[1].value = -1e308 | .intervals[0].counts[0].value = 1e308
        | .intervals[1].counts[1].value = -1e-300 | .intervals[].time_ns = 0' \
        "$SOURCE/tests/cli/samples/report-v1-intervals.json" >odd.json
    exits 0 ctrreport show --format html odd.json
    says 'class=line' out
    never_says '[=MHV -](nan|inf)\>' out
}

@test "the old page stays until the new one is whole, and none is added to" {
    need user
    echo 'Counts for old' >page.html
    exits 0 ctrstat --format html -o page.html -I 1 -e faults sh -c 'sleep 0.05; cat page.html'
    same "$(<out)" 'Counts for old'
    says 'id=timeline' page.html
    refused "can't add to a file in the html format" --format html --append -o page.html
}

@test "a top-down tree comes first, with its thresholds and the command that looks deeper" {
    shows by-cpu '.sections == ["topdown"]'
    says '<rect class=data x=0.00% width=25.75%.*<line class=limit x1=20.00%' "$PAGES/by-cpu.html"
    says '<code>ctrstat --topdown --td-level 2 -a -A</code>' "$PAGES/by-cpu.html"
    never_says '<script' "$PAGES/by-region.html"
}

@test "objects and functions have bars, and what no sample stands for is hatched" {
    shows hardware '.sections == ["counts", "objects", "functions"]' \
        '[.column[:3][][:2]] == [[0, 89], [0, 17], [0, 13]]' '.gap[0][:2] == [0, 6]' \
        'any(.rows[]; . == ["(no symbol) [2]", "", "libz.so.1", "10.0%", "9.4-10.6%", "~100,000,000", "~1.00", "~2.00%"])'
    says "title='solver::Grid&#60;double, 3ul&#62;::relax\(std::__cxx11" "$PAGES/hardware.html"
}
