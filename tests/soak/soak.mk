# make soak       50 mixed clients against one server, with kills and restarts; see docs/reliability.md
MINUTES ?= 20
SEED ?= 1

.PHONY: soak
soak: all
	@DIORAMA_BINARY=$(OUT)/diorama node tests/soak/run.js --minutes $(MINUTES) --seed $(SEED) $(ARGS)
