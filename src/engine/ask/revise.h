/* revise.h: small edits that make a steered model's query fit the question better.
 *
 * A small model is often sure of a query that is one step from right: an extra output column, >=
 * for "after". Searching for the better one costs seconds, and trying edits costs no tokens.
 */
#pragma once

#include "engine/ask/fit/fit.h"

/* Gives the edited reply, with what the edits cost taken off its log probability; or no text when
 * none is worth it. A condition on a value that the question states is never removed. */
qr_offer qr_revise(const qr_asking *asking, qr_offer reply);
