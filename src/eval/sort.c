/* sort.c: strings in order. */
#include "eval/sort.h"

#include <stdlib.h>
#include <string.h>

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void qr_sort_texts(qr_strings texts)
{
    if (texts.count)
        qsort(texts.items, texts.count, sizeof *texts.items, compare_texts);
}
