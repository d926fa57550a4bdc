/* suggest.c: Apache-2.0 models by reported accuracy, and the memory that each needs. */
#include "model/suggest.h"

#define CONTEXT_GIGABYTES 1.0
/* A desktop and its programs keep the rest of main memory. */
#define SHARE_OF_MEMORY 0.6

/* Best first. */
static const qr_suggested_model models[] = {
    {"hf:Qwen/Qwen2.5-Coder-7B-Instruct-GGUF", "82.2% on Spider test", 4.7},
    {"hf:unsloth/Qwen3-4B-Instruct-2507-GGUF", "72.3% on Spider dev", 2.5},
    {"hf:Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF", "56.6% on Spider dev", 1.1},
};

const qr_suggested_model *qr_model_suggest(qr_hardware hardware)
{
    double room = QR_MAX(hardware.memory_bytes * SHARE_OF_MEMORY, (double)hardware.gpu_bytes) / 1e9;
    for (size_t i = 0; i < QR_COUNT(models); i++)
        if (models[i].gigabytes + CONTEXT_GIGABYTES <= room)
            return &models[i];
    return NULL;
}
