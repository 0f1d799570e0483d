/* Messages between our own processes, what they carry, and what a console replays. */
#include <sys/socket.h>

#include "base/message.h"
#include "fuzz/fuzz.h"
#include "net/event.h"
#include "run/replay.h"

static void read_text(const char *text)
{
	auto_free char *safe = text_printable(text);
	struct destination destination, again;
	struct net_event event;
	struct error err;

	assert(!strpbrk(safe, "\033\r\n\a"));
	net_event_parse(text, &event);
	destination_parse_url(text, &destination, NULL, &err);
	if (destination_parse(text, &destination, &err) < 0)
		return;

	auto_free char *written = destination_format(&destination);

	assert(destination_parse(written, &again, &err) == 0 && again.port == destination.port);
}

static void read_message(const uint8_t *bytes, size_t length)
{
	struct message message;
	int ends[2];

	message_pair(ends);

	auto_close int from_fd = ends[0], to_fd = ends[1];

	send(from_fd, bytes, length, 0);
	if (message_receive(to_fd, &message) <= 0)
		return;
	assert(strlen(message.text) < length);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	auto_free char *text = fuzz_text(bytes, length);
	struct replay replay = { 0 };

	read_text(text);
	read_message(bytes, length);
	replay_add(&replay, (const char *)bytes, length);
	free(replay_text(&replay));
	free(replay.recent.data);
	return 0;
}
