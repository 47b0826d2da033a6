#pragma once

// The linker sends other files' calls of the function to `double_NAME`, which has the same type.
// `real_NAME` is the function itself. The Makefile's `doubled` finds these lines.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DOUBLE(name)                                                                               \
    __typeof__(name) double_##name __asm__("__wrap_" #name), real_##name __asm__("__real_" #name)
// NOLINTEND(bugprone-macro-parentheses)
