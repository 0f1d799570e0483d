/* What `doctor` says of the desktop. */
#include "cli/report.h"
#include "cli/verdict.h"

static bool doctor(const struct host *trial)
{
	const char *programs[] = { getenv("WAYLAND_DISPLAY") ? "wl-paste" : "xclip", "notify-send",
				   "xdg-open" };
	const char *uses[] = { "pasting an image", "notifications", "opening links" };

	for (size_t i = 0; (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")) && i < COUNT(programs);
	     i++)
		if (!host_find_program(trial, programs[i]))
			verdict_print(LACKS, "desktop",
				      "install %s on the host, for %s in a sandbox", programs[i],
				      uses[i]);
	return true;
}

const struct report ask_report = { .doctor = doctor };
