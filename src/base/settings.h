/* settings.h: the user's settings, checked against one table of names, types and defaults. */
#pragma once

#include "base/json.h"

typedef struct qr_settings qr_settings;

/* By dotted name, such as "ask.effort". A name that is not in the table is a programming error. */
const char *qr_setting_text(const qr_settings *settings, const char *name); /* NULL when unset */
double qr_setting_number(const qr_settings *settings, const char *name);
bool qr_setting_flag(const qr_settings *settings, const char *name);
