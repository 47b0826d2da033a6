// The subcommands. Each is given the arguments from its own name on, and returns the exit code.
#pragma once

enum { EXIT_USAGE = 2 };

int command_serve(int argc, char **argv);
