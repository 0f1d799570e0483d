/* The network's part of `doctor`. */
#pragma once

#include <stdbool.h>

#include "base/host.h"

bool net_doctor(const struct host *trial);
