#!/bin/sh
# The arguments are a command of diorama, or else flags of `diorama serve`.
case "${1:-}" in
--help | -h | --version) ;;
-* | "") set -- serve "$@" ;;
esac
exec diorama "$@"
