# The manual's examples, run from its own text. The one in C is built as a unit test is.
.PHONY: test-manual

MANUAL_OBJECTS := $(call objects,tests/unit/workbench.c) $(OUT)/libdiorama.a
test-manual: all build/setup/test $(MANUAL_OBJECTS)
	@COMPILE='$(CC) $(LANGUAGE) $(CFLAGS) -Itests/unit -Werror' \
		LINK='$(MANUAL_OBJECTS) $(LDFLAGS) $(call libraries,$(SERVER_PACKAGES))' \
		$(NODE_TEST) tests/manual/*.test.js
