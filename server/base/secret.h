// Unguessable text, in the alphabet that a URL can hold.
#pragma once

// 32 characters after the prefix. The caller frees it.
char *secret_new(const char *prefix);
