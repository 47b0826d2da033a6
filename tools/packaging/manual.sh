#!/bin/sh
# Prints the manual page of the given diorama program, made from what its --help says.
set -eu
here=$(dirname "$0")

help=$("$1" --help)
commands=$(printf '%s\n' "$help" | awk '/^$/ { listed = 0 } listed { print $1 } /^Commands:$/ { listed = 1 }')
changed=${SOURCE_DATE_EPOCH:-$(date +%s)}

printf '.TH DIORAMA 1 %s "%s" "User Commands"\n' "$(date -u -d "@$changed" +%F)" "$("$1" --version)"
printf '%s\n' '.SH NAME' 'diorama \- render shared 3D scenes for remote clients' '.SH DESCRIPTION'
printf '%s\n' "$help" | awk -f "$here/help-to-man.awk"
for command in $commands; do
    help=$("$1" "$command" --help)
    echo ".SH DIORAMA $command" | tr '[:lower:]' '[:upper:]'
    printf '%s\n' "$help" | awk -f "$here/help-to-man.awk"
done
cat "$here/manual-end.roff"
