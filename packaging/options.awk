# Reads runtests --help and then its man page, and prints the page with those options.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return text
}

NR == FNR && /^  -/ {
    if (heading != "")
        options = options ".SS " escaped(heading) "\n"
    heading = ""
    name = $1 ($2 ~ /^[A-Z][A-Z,.=\/]*m?$/ ? " " $2 : "")
    text = substr($0, length(name) + 3)
    sub(/^ +/, "", text)
    options = options ".TP\n.B " escaped(name) "\n" escaped(text) "\n"
}
NR == FNR && /^[A-Z]/ { heading = $0 }
NR == FNR { next }

/^\.SH/ { replaced = 0 }
!replaced
/^\.SH OPTIONS/ { printf ".\\\" From --help, by make man-page in this folder.\n%s", options; replaced = 1 }
