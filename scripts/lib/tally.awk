# Counts the test cases in one program's TAP output, and prints "PASSED FAILED SKIPPED".
# Given `status`, the program's exit status: a crash or a short run is a failure of its own.

/^1\.\.[0-9]+/ { planned += substr($1, 4) }

/^(not )?ok [0-9]+/ {
    if (tolower($0) ~ /# skip/)
        skipped++
    else if ($1 == "ok")
        passed++
    else
        failed++
}

END {
    ran = passed + failed + skipped
    if (!failed && (status != 0 || ran == 0 || ran != planned)) {
        printf "not ok - exit status %d after %d of %d cases\n", status, ran, planned >"/dev/stderr"
        failed = 1
    }
    print passed + 0, failed + 0, skipped + 0
}
