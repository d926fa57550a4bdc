/* retry.h: when a failed HTTP request is worth repeating, by the rules of OpenAI's own client. */
#pragma once

#include "base/http.h"

/* `status` is that of the last response on `http`, or 0 when the connection failed. Waits and
 * returns true to ask for another try. Otherwise err is left alone, unless `stop` came due. */
bool qr_retry(qr_http *http, long status, int *retries, qr_stop stop, qr_progress progress,
              qr_error *err);
