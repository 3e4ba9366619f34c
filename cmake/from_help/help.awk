# Reads one --help into `summary`, `usage` and `count` entries, each with a `section`, a `term` and a `text`.
NR == 1 { summary = $0; next }
/^Usage: / { usage = substr($0, 8); next }
/^[A-Za-z ]+:$/ { heading = tolower(substr($0, 1, length($0) - 1)); next }
heading == "" || NF == 0 { next }

# A long term pushes its text to the next line.
/^          / { sub(/^ +/, ""); text[count] = text[count] (text[count] == "" ? "" : " ") $0; next }

{
  sub(/^ +/, "")
  section[++count] = heading
  term[count] = $0
  if (heading != "examples" && match($0, /  +/)) {
    term[count] = substr($0, 1, RSTART - 1)
    text[count] = substr($0, RSTART + RLENGTH)
  }
}
