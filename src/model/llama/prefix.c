/* prefix.c: the model's state after a prompt's stable start, kept on disk.
 *
 * Reading a schema takes seconds, and loading its state milliseconds. A file is named by the model
 * and the tokens, so a changed schema, role or model simply misses.
 */
#include "model/llama/loaded.h"

#include "base/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#define MAX_CACHE_BYTES (4 * (uint64_t)QR_GIB)

static const char *prefix_path(const qr_runtime *runtime, qr_arena *arena, qr_token_ids prefix)
{
    qr_buffer key = {arena};
    qr_putf(&key, "%s %s\n", runtime->identity, ggml_commit());
    qr_put_bytes(&key, (const char *)prefix.items, prefix.count * sizeof *prefix.items);
    return qr_path(arena, QR_FOLDER_CACHE,
                   qr_format(arena, "prompts/%s", qr_digest(arena, key.bytes, key.length)));
}

bool qr_prefix_load(qr_runtime *runtime, qr_arena *arena, qr_token_ids prefix)
{
    const char *path = prefix_path(runtime, arena, prefix);
    if (utimes(path, NULL) != 0) /* the least recently used files are the first to go */
        return false;
    llama_memory_t memory = llama_get_memory(runtime->context);
    qr_token_ids *slot = &runtime->slots[0];
    llama_memory_clear(memory, false);
    if (llama_state_seq_load_file(runtime->context, path, 0, slot->items, slot->capacity,
                                  &slot->count) &&
        slot->count == prefix.count && qr_tokens_shared(*slot, prefix) == prefix.count)
        return true;
    llama_memory_clear(memory, false);
    slot->count = 0;
    return false;
}

void qr_prefix_save(qr_runtime *runtime, qr_arena *arena, qr_token_ids prefix)
{
    const char *path = prefix_path(runtime, arena, prefix);
    char *draft = qr_format(arena, "%s.XXXXXX", path);
    size_t bytes = llama_state_seq_get_size(runtime->context, 0);
    qr_error ignored;
    if (bytes > MAX_CACHE_BYTES || !qr_file_make_parents(path, &ignored))
        return;
    qr_folder_trim(arena, qr_path(arena, QR_FOLDER_CACHE, "prompts"), MAX_CACHE_BYTES - bytes);
    int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return;
    close(descriptor);
    if (!llama_state_seq_save_file(runtime->context, draft, 0, prefix.items, prefix.count) ||
        rename(draft, path) != 0)
        unlink(draft);
}
