/* The programs by which a sandbox asks, and the hooks that tell an agent of its sandbox. */
#pragma once

#include "config/settings.h"

struct plan;

struct ask_plan {
	/* The command cannot use xclip, so Ctrl-V pastes the path of a file with the image. */
	bool pastes_path;
};

int plan_ask(struct plan *plan, const struct settings *settings, struct error *err);
