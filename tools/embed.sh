#!/bin/sh
# Prints the C source of EMBEDDED_FILES. Each argument is NAME=PATH.
set -eu
echo '#include "base/embedded.h"'
number=0
for file in "$@"; do
    number=$((number + 1))
    printf '__asm__(".pushsection .rodata; embedded_%d: .incbin \\"%s\\"; .byte 0; .popsection");\n' \
        "$number" "${file#*=}"
    printf 'extern const char embedded_%d[] __attribute__((visibility("hidden")));\n' "$number"
done
echo 'const EmbeddedFile EMBEDDED_FILES[] = {'
number=0
for file in "$@"; do
    number=$((number + 1))
    printf '    {"%s", embedded_%d, %d},\n' "${file%%=*}" "$number" "$(wc -c <"${file#*=}")"
done
echo '    {0},'
echo '};'
