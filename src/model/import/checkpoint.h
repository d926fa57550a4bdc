/* checkpoint.h: the files of a safetensors model. Whatever is handed out has been checked. */
#pragma once

#include "base/json.h"
#include "base/map.h"

typedef enum {
    QR_STORED_F32,
    QR_STORED_F16,
    QR_STORED_BF16,
} qr_stored_type;

/* A matrix, row after row, within an open file. A vector is one row. */
typedef struct {
    int descriptor;
    uint64_t offset;
    qr_stored_type type;
    size_t value_bytes;
} qr_stored_tensor;

/* Its files stay open until the arena is released. */
typedef struct {
    qr_arena *arena;
    const char *folder, *name;
    const json_t *config;
    qr_map tensors;
} qr_checkpoint;

/* Reads config.json. */
QR_CHECKED bool qr_checkpoint_open(qr_arena *arena, const char *folder, const char *name,
                                   qr_checkpoint *checkpoint, qr_error *err);
/* `value` is NULL when there is no such file. */
QR_CHECKED bool qr_checkpoint_json(const qr_checkpoint *checkpoint, const char *file,
                                   json_t **value, qr_error *err);
/* The path of one of its files, or NULL when that is missing. */
const char *qr_checkpoint_path(const qr_checkpoint *checkpoint, const char *file);
/* A positive whole number from config.json. A `usual` of 0 means that it must be there. */
QR_CHECKED bool qr_checkpoint_size(const qr_checkpoint *checkpoint, const char *key, int usual,
                                   int *size, qr_error *err);

/* The names of the files that hold weights: model.safetensors, or the shards in its index. */
QR_CHECKED bool qr_checkpoint_shards(const qr_checkpoint *checkpoint, qr_strings *files,
                                     qr_error *err);
/* Reads the shards' tables of contents. */
QR_CHECKED bool qr_checkpoint_open_weights(qr_checkpoint *checkpoint, qr_error *err);
/* Fails unless the tensor has this shape and lies within its file. `rows` is 0 for a vector. */
QR_CHECKED bool qr_checkpoint_tensor(const qr_checkpoint *checkpoint, const char *name, int rows,
                                     int columns, qr_stored_tensor *tensor, qr_error *err);

/* "NAME is damaged: ..." and "cannot import NAME: ...", each with its next step. */
bool qr_checkpoint_damaged(const qr_checkpoint *checkpoint, qr_error *err, const char *format, ...)
    QR_PRINTF(3, 4);
bool qr_checkpoint_unsupported(const qr_checkpoint *checkpoint, qr_error *err, const char *what,
                               const char *which);
