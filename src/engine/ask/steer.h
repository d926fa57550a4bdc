/* steer.h: the guide that a small local model writes under. */
#pragma once

#include "engine/ask/candidates.h"

/* Each finished reply becomes one of the candidates. */
const qr_guide *qr_steer(qr_candidates *candidates);
