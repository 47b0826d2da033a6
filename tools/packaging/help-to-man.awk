# Turns the output of --help into the body of a section of a manual page.

function escaped(text) {
    gsub(/\\/, "\\\\[rs]", text)
    gsub(/-/, "\\\\-", text)
    gsub(/'/, "\\\\[aq]", text)
    gsub(/…/, "...", text)
    return text ~ /^\./ ? "\\&" text : text
}

# Examples keep their lines and their spaces.
function set_verbatim(wanted) {
    if (wanted != verbatim) print wanted ? ".EX" : ".EE"
    verbatim = wanted
}

/^$/ {
    set_verbatim(0)
    heading = ""
    in_paragraph = 0
    next
}

/^[A-Z][A-Za-z ]*:$/ {
    set_verbatim(0)
    heading = substr($0, 1, length($0) - 1)
    sub(/^Application /, "", heading)
    if (heading != "Help Options") print ".SS " heading
    next
}

heading == "Help Options" { next }

# A term and its meaning, with two spaces or more between them.
heading != "" && heading !~ /^(Usage|Example)/ && /^  [^ ]/ && match(substr($0, 3), /  +/) {
    set_verbatim(0)
    print ".TP"
    print "\\fB" escaped(substr($0, 3, RSTART - 1)) "\\fR"
    print escaped(substr($0, 2 + RSTART + RLENGTH))
    next
}

/^  / {
    set_verbatim(1)
    print escaped(substr($0, 3))
    next
}

{
    set_verbatim(0)
    if (!in_paragraph) print ".PP"
    in_paragraph = 1
    print escaped($0)
}

END { set_verbatim(0) }
