/* What stands in for the host's sudo, xdg-open, notify-send and xclip. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "ask/inside/inside.h"
#include "base/file.h"

int program_sudo(int argc, char **argv, struct error *err)
{
	const char *package = "PACKAGE";
	bool installs = false;

	for (int i = 1; i < argc; i++) {
		if (installs && *argv[i] != '-' && text_equal(package, "PACKAGE"))
			package = argv[i];
		installs |= i > 1 && text_equal(argv[i], "install");
	}
	return error_set(err,
			 "there is no sudo in a sandbox. For a system package, run "
			 "'dev-sandbox ask --install %s'; for anything else, do without root",
			 package);
}

/* Like the real one, it does not wait for the page to be seen. */
int program_xdg_open(int argc, char **argv, struct error *err)
{
	struct message message = { ASK_REQUEST, ASK_LINK };

	if (argc != 2)
		return error_set(err, "usage: xdg-open URL");
	if (ask_compose(&message, argv[1], NULL, err) < 0 || program_call(&message, err) < 0)
		return -1;
	if (message.type == ASK_WAITING)
		say("the link opens once the user agrees, with " ASK_KEY_NAME
		    " or 'dev-sandbox requests'");
	return 0;
}

/* Icons, actions, urgency and the like are read and dropped. */
int program_notify_send(int argc, char **argv, struct error *err)
{
	static const struct option options[] = {
		{ "urgency", required_argument },    { "expire-time", required_argument },
		{ "app-name", required_argument },   { "icon", required_argument },
		{ "category", required_argument },   { "hint", required_argument },
		{ "replace-id", required_argument }, { "action", required_argument },
		{ "app-icon", required_argument },   { 0 },
	};
	struct message message = { ASK_NOTIFY };

	opterr = 0;
	while (getopt_long(argc, argv, "u:t:a:i:c:h:r:A:n:", options, NULL) != -1)
		continue;
	if (optind == argc)
		return error_set(err, "usage: notify-send SUMMARY [BODY]");
	for (char *end = argv[optind]; (end = strchr(end, '\n'));)
		*end = ' ';
	if (ask_compose(&message, argv[optind], argv[optind + 1], err) < 0)
		return -1;
	return program_call(&message, err);
}

int program_xclip(int argc, char **argv, struct error *err)
{
	struct message message = { ASK_GET_IMAGE };
	strings words = { 0 };

	strings_add_argv(&words, (const char *const *)argv);
	if (!strings_have(&words, "-o") && !strings_have(&words, "-out"))
		return error_set(err, "a sandbox cannot write the clipboard with xclip");
	if (program_call(&message, err) < 0)
		return -1;
	if (strings_have(&words, "TARGETS"))
		return puts("TARGETS\nimage/png") < 0;
	if (!strings_have(&words, "image/png"))
		return error_set(err, "a sandbox gets the clipboard only as image/png");
	return file_print(message.fds[0], STDOUT_FILENO) < 0 ? error_errno(err, "cannot write") : 0;
}
