/* fixture.h: questions about shop.sql, gathered and ready for a reply. No model is ever called. */
#pragma once

#include "engine/ask/asking.h"

/* For cmocka's groups. */
int open_shop(void **state);
int close_shop(void **state);

qr_asking *ask_shop(qr_arena *arena, const char *question);
