/* sort.h: strings in order. */
#pragma once

#include "base/arena.h"

/* In place, by their bytes. */
void qr_sort_texts(qr_strings texts);
