/* backend.h: llama.cpp's process-wide state. Only files in this folder include llama.h. */
#pragma once

#include "base/stop.h"

struct llama_model;

/* Call before any other use of llama.cpp. Only the first call does anything; none prints. */
void qr_llama_start(void);
/* Why llama.cpp last failed on this thread, in its own words; "" when it did not say.
 * Reading clears it. The text is good until this thread's next call into llama.cpp. */
const char *qr_llama_last_error(void);
/* The physical cores that this process may use, within its affinity and its CPU quota. */
int qr_llama_threads(void);
/* The bytes of main memory that this process may use. */
uint64_t qr_llama_memory(void);
/* Starts llama.cpp and loads a GGUF file, with as many layers on a GPU as fit. */
QR_CHECKED bool qr_llama_load(const char *path, qr_stop stop, struct llama_model **model,
                              qr_error *err);
