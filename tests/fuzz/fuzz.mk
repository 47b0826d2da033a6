# make fuzz        runs libFuzzer on each of TARGETS, for SECONDS of processor time; ARGS passes flags
# make test-fuzz   runs each target once on its seeds, and on all that has ever broken it

FUZZ_TARGETS := messages ops edits http records gltf openflight files
TARGETS ?= $(FUZZ_TARGETS)
SECONDS ?= 60

FUZZ_DRIVER := $(addprefix tests/fuzz/,libfuzzer.c mutate.c spans.c)
FUZZ_SOURCES := $(filter-out $(FUZZ_DRIVER) tests/fuzz/replay.c,$(call sources,tests/fuzz,*.c))
FUZZED := $(call objects,$(FUZZ_SOURCES) $(filter-out %/simulated_view.c,$(UNIT_SUPPORT)) \
	$(filter-out %/main.c %/sandbox.c,$(READER_SOURCES)) server/formats/reader/draco_bridge.cpp) \
	$(OUT)/libdiorama.a
$(call objects,$(FUZZ_SOURCES)): | build/setup/test
LINK_FUZZED = $(CXX) $(CFLAGS) $(LDFLAGS) $^ -o $@ \
	$(call doubled,$(FUZZ_SOURCES)) \
	$(call libraries,$(SERVER_PACKAGES) $(READER_PACKAGES) cmocka)
fuzz_inputs = build/seeds/$(1) $(wildcard tests/fuzz/found/$(1))

build/seeds: $(wildcard tests/fuzz/*.js) $(NODE_MODULES)
	@rm -rf $@
	@node tests/fuzz/write-seeds.js $@

.PHONY: fuzz test-fuzz $(FUZZ_TARGETS:%=replay-%) $(FUZZ_TARGETS:%=fuzz-%)

ifdef SANITIZE
$(OUT)/replay: $(call objects,tests/fuzz/replay.c) $(FUZZED)
	@$(LINK_FUZZED)

test-fuzz: $(FUZZ_TARGETS:%=replay-%)
$(FUZZ_TARGETS:%=replay-%): replay-%: $(OUT)/replay build/seeds
	@G_SLICE=always-malloc $< $* $(addsuffix /*,$(call fuzz_inputs,$*)) 2>$<-$*.log || \
		{ tail -n 100 $<-$*.log; false; }
	@echo "replayed $$(wc -l <$<-$*.log) inputs of $*"
else
test-fuzz:
	$(MAKE) test-fuzz SANITIZE=1
endif

# Unlike gcc, clang objects to adding 0 to a null pointer, as every empty list does, and takes a
# variable that is there for its clean-up to be unused.
FUZZ_CFLAGS := -O1 -g1 -Wno-unused-variable -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize=pointer-overflow,vptr,function -fno-sanitize-recover=all -fno-omit-frame-pointer

ifeq ($(OUT),build/fuzz)
$(OUT)/fuzzer: $(call objects,$(FUZZ_DRIVER)) $(FUZZED)
	@$(LINK_FUZZED) -fsanitize=fuzzer
else
.PHONY: build/fuzz/fuzzer
build/fuzz/fuzzer: build/setup/fuzz
	@$(MAKE) $@ OUT=build/fuzz CC=clang CXX=clang++ CFLAGS='$(FUZZ_CFLAGS)'
endif

# A target's dictionary is the words in quotes in the code that reads its input.
WORDS_ops := server/scene server/wire
WORDS_messages := $(WORDS_ops) server/rpc
WORDS_edits := server/wire
WORDS_http := server/net server/routes server/rpc/methods/render.c server/rpc/camera_setting.c
WORDS_records := $(WORDS_ops) server/document server/rpc/grants.c server/formats/package.c
WORDS_gltf := $(wildcard server/formats/reader/gltf*)
WORDS_openflight := server/formats/reader/openflight
WORDS_files := $(filter-out %/inventor %/openflight $(WORDS_gltf), \
	$(wildcard server/formats/reader/*)) server/formats/import.c server/image
build/fuzz/%.dict: tests/fuzz/fuzz.mk
	@mkdir -p build/fuzz/corpus/$* build/fuzz/crashes/$*
	@grep -rhoE '"[A-Za-z_][A-Za-z0-9_.-]{0,40}"' $(WORDS_$*) | sort -u >$@

# The store's statements outlast a run, which libFuzzer would take for a leak and stop to look at.
fuzz_command = G_SLICE=always-malloc build/fuzz/fuzzer --target=$(1) --seconds=$(SECONDS) \
	-dict=build/fuzz/$(1).dict -max_len=$(if $(filter edits,$(1)),400,8000) -timeout=60 \
	-detect_leaks=0 -print_final_stats=1 -artifact_prefix=build/fuzz/crashes/$(1)/ $(ARGS) \
	build/fuzz/corpus/$(1) $(call fuzz_inputs,$(1))

fuzz: $(TARGETS:%=fuzz-%)
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: build/fuzz/fuzzer build/fuzz/%.dict build/seeds
	@$(call fuzz_command,$*) >build/fuzz/$*.log 2>&1 || { tail -n 100 build/fuzz/$*.log; false; }
	@echo "$*: $$(sed -n 's/^stat::number_of_executed_units: //p' build/fuzz/$*.log) runs, no fault"
