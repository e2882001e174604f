# Usage: awk -v program=NAME -f embed.awk ENGINE FRONT_END
# Prints FRONT_END with the program's name for @PROGRAM@, and ENGINE's text for a quoted @ENGINE@.

# Bash, zsh and fish all read a quote or a backslash alike when it is escaped outside the quotes.
NR == FNR {
    gsub(/['\\]/, "'\\\\&'")
    engine = engine "\n" $0
    next
}

{
    gsub(/@PROGRAM@/, program)
    if (split($0, around, "@ENGINE@") == 2)
        print around[1] engine "\n" around[2]
    else
        print
}
