/* prefix.c: the model's state after a prompt's stable start, kept on disk.
 *
 * Reading a schema takes seconds, and loading its state milliseconds. A file is named by the model
 * and the tokens, so a changed schema, role or model simply misses. It ends in a checksum, since
 * llama.cpp would load damaged numbers without a word, and the model would then write other SQL.
 */
#include "model/llama/loaded.h"

#include "base/files.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

typedef struct {
    unsigned char bytes[crypto_onetimeauth_BYTES];
} checksum;

/* Of the file's next `length` bytes. Poly1305 is libsodium's quickest; the key is no secret. */
static bool sum_up(FILE *file, size_t length, checksum *sum)
{
    static const unsigned char key[crypto_onetimeauth_KEYBYTES] = "the state after a prompt prefix";
    unsigned char block[64 * QR_KIB];
    crypto_onetimeauth_state state;
    if (sodium_init() < 0)
        return false;
    crypto_onetimeauth_init(&state, key);
    for (size_t count; (count = fread(block, 1, QR_MIN(length, sizeof block), file));
         length -= count)
        crypto_onetimeauth_update(&state, block, count);
    crypto_onetimeauth_final(&state, sum->bytes);
    return !length;
}

static bool is_intact(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    struct stat status;
    checksum found, kept;
    bool intact = fstat(fileno(file), &status) == 0 && (size_t)status.st_size > sizeof kept &&
                  sum_up(file, status.st_size - sizeof kept, &found) &&
                  fread(&kept, sizeof kept, 1, file) && memcmp(&found, &kept, sizeof kept) == 0;
    fclose(file);
    return intact;
}

static bool append_checksum(const char *path, size_t length)
{
    FILE *file = fopen(path, "r+be");
    if (!file)
        return false;
    checksum sum;
    bool ok = sum_up(file, length, &sum) && fseek(file, 0, SEEK_END) == 0 &&
              fwrite(&sum, sizeof sum, 1, file);
    return fclose(file) == 0 && ok;
}

bool qr_prefix_load(qr_runtime *runtime, qr_arena *arena, qr_token_ids prefix)
{
    const char *path = prefix_path(runtime, arena, prefix);
    if (!is_intact(path))
        return false;
    utimes(path, NULL); /* the least recently used files are the first to go */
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
    size_t written =
        llama_state_seq_save_file(runtime->context, draft, 0, prefix.items, prefix.count);
    if (!written || !append_checksum(draft, written) || rename(draft, path) != 0)
        unlink(draft);
}
