/* dev-sandbox ask */
#include <getopt.h>
#include <poll.h>
#include <stdio.h>

#include "ask/inside/inside.h"
#include "base/file.h"
#include "base/path.h"

#define USAGE                                                                                      \
	"usage: dev-sandbox ask [--why TEXT] [--wait SECONDS] "                                    \
	"--ro PATH | --rw PATH | --install PACKAGE | HOST[:PORT]"

enum {
	/* Claude ends a command after two minutes. */
	WAIT_S = 100,
	WAIT_S_MAX = 86400,
};

static int send_inside(const struct message *message, struct error *err)
{
	auto_close int root_fd = open("/", O_PATH | O_CLOEXEC);

	return ask_send(root_fd, path_below(ASK_INSIDE_SOCKET, "/"), message, err);
}

int program_call(struct message *message, struct error *err)
{
	auto_close int fd = send_inside(message, err);

	return fd < 0 ? -1 : ask_receive(fd, message, err);
}

static char *absolute(const char *path)
{
	const char *home = getenv("HOME"), *in_home = text_after(path, "~/");
	auto_free char *here = getcwd(NULL, 0);

	return home && in_home ? path_absolute(home, in_home)
			       : path_absolute(here ? here : "/", path);
}

static int await_answer(struct message *message, long seconds, struct error *err)
{
	auto_close int fd = send_inside(message, err);

	if (fd < 0 || ask_receive(fd, message, err) < 0)
		return -1;
	if (message->type == ASK_WAITING) {
		say("waiting for the user, who answers with 'dev-sandbox requests' on the host, or with " ASK_KEY_NAME
		    " in a terminal of this sandbox");
		if (!file_is_ready(fd, POLLIN, seconds * 1000))
			return error_set(err,
					 "no answer yet. The request stays, and takes effect if "
					 "it is granted later; ask again to go on waiting");
		if (ask_receive(fd, message, err) < 0)
			return -1;
	}
	say("granted");
	return 0;
}

int program_ask(int argc, char **argv, struct error *err)
{
	static const struct option options[] = {
		{ "ro", required_argument, NULL, 'r' },
		{ "rw", required_argument, NULL, 'w' },
		{ "install", required_argument, NULL, 'i' },
		{ "why", required_argument, NULL, 'y' },
		{ "wait", required_argument, NULL, 't' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct message message = { ASK_REQUEST };
	const char *why = NULL, *subject = NULL;
	long seconds = WAIT_S;
	int subjects = 0;
	char *end = NULL;

	/* With "-", a word that is no option comes as 1. */
	for (int option; (option = getopt_long(argc, argv, "-h", options, NULL)) != -1;) {
		if (option == 'h')
			return puts(USAGE) < 0;
		if (option == '?') {
			subjects = 2;
		} else if (option == 'y') {
			why = optarg;
		} else if (option == 't') {
			seconds = strtol(optarg, &end, 10);
		} else {
			subjects++;
			message.value = option == 'r'	? ASK_READ
					: option == 'w' ? ASK_WRITE
					: option == 'i' ? ASK_PACKAGE
							: ASK_HOST;
			subject = option == 'r' || option == 'w' ? absolute(optarg) : optarg;
		}
	}
	if (subjects != 1 || (end && *end) || seconds < 0 || seconds > WAIT_S_MAX) {
		say(USAGE);
		return STATUS_FAILED;
	}
	return ask_compose(&message, subject, why, err) < 0 ? -1
							    : await_answer(&message, seconds, err);
}
