// sRGB, and the ways to spell a colour.
#pragma once

#include <stdbool.h>

double color_to_linear(double srgb);
double color_to_srgb(double linear);

// Reads "#rgb", "#rrggbb" or a CSS name, in any letter case.
bool color_parse(const char *text, double rgb[3]);
