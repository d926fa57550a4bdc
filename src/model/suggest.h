/* suggest.h: the best local model that a machine can hold. */
#pragma once

#include "model/model.h"

typedef struct {
    const char *spec;     /* what --model takes */
    const char *reported; /* its accuracy as others report it */
    double gigabytes;     /* of its Q4_K_M weights */
} qr_suggested_model;

/* NULL when none fits. */
const qr_suggested_model *qr_model_suggest(qr_hardware hardware);
