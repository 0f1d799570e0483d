#include "guard/objects.h"

#include <poll.h>
#include <search.h>
#include <sha1.h>
#include <sha2.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/process.h"

enum {
	OBJECT_SIZE_MAX = 16 << 20,
	HEADER_SIZE_MAX = 128,
	PATIENCE_MS = 20000
};

char *objects_name(const char *type, const char *content, size_t length, size_t id_length)
{
	struct buffer whole = { 0 };

	buffer_format(&whole, "%s %zu", type, length);
	buffer_add(&whole, "", 1);
	buffer_add(&whole, content, length);

	auto_free uint8_t *bytes = (uint8_t *)whole.data;

	return must(id_length == 40 ? SHA1Data(bytes, whole.length, NULL)
				    : SHA256Data(bytes, whole.length, NULL));
}

void objects_open(struct objects *objects, const struct site *site, const char *git_dir)
{
	const struct host *host = site->host;
	auto_free char *state_home = path_parent(host->state_dir);
	const char *path = getenv("PATH");
	/* None of the user's settings, which might share more or run a script. */
	const char *env[] = { text_format("HOME=%s", host->home),
			      text_format("PATH=%s", path ? path : "/usr/bin:/bin"),
			      text_format("XDG_STATE_HOME=%s", state_home),
			      "XDG_CONFIG_HOME=/nonexistent", NULL };
	/* clang-format off */
	const char *argv[] = {
		host->executable, "--project", host->project, "--no-project-config", "--no-guard",
		"--ephemeral", "--net", "none", "--ro-bind", host->project, host->project,
		"--ro-bind", git_dir, git_dir, "--", host_find_program(host, "git"),
		"--git-dir", git_dir, "--no-replace-objects", "cat-file", "--batch", NULL
	};
	/* clang-format on */
	int ends[2];

	*objects = (struct objects){ -1, -1, loop_now_ms() + PATIENCE_MS };
	if (!host_find_program(host, "git") ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return;
	objects->pid = process_start(
		&(struct program){ argv, env, host->project, (int[]){ ends[1], ends[1] }, 2, true },
		UNREPORTED);
	objects->fd = ends[0];
	close(ends[1]);
}

void objects_close(struct objects *objects)
{
	if (objects->pid > 0)
		kill(objects->pid, objects->fd < 0 ? SIGKILL : SIGTERM);
	close(take_fd(&objects->fd));
	if (objects->pid > 0)
		process_wait(objects->pid);
}

static bool read_more(struct objects *objects)
{
	int64_t left_ms = objects->deadline_ms - loop_now_ms();
	char chunk[65536];
	ssize_t length = left_ms > 0 && file_is_ready(objects->fd, POLLIN, left_ms)
				 ? read(objects->fd, chunk, sizeof chunk)
				 : -1;

	if (length > 0)
		buffer_add(&objects->input, chunk, (size_t)length);
	return length > 0;
}

/* The answer is "ID missing\n" or "ID TYPE SIZE\nCONTENT\n". False if it is neither, or a lie. */
static bool fetch(struct objects *objects, struct object *object)
{
	auto_free char *request = text_format("%s\n", object->id);
	struct buffer *input = &objects->input;

	*input = (struct buffer){ 0 };
	if (send(objects->fd, request, strlen(request), MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
		return false;
	while (!input->length || !strchr(input->data, '\n'))
		if (input->length > HEADER_SIZE_MAX || !read_more(objects))
			return false;

	size_t start = strcspn(input->data, "\n") + 1;
	auto_free char *header = text_slice(input->data, start);
	strings words = text_split(header, " \n");

	if (words.count != 3)
		return words.count == 2;
	object->length = strtoul(words.items[2], NULL, 10);
	if (object->length > OBJECT_SIZE_MAX)
		return false;
	while (input->length <= start + object->length)
		if (!read_more(objects))
			return false;
	input->data[start + object->length] = '\0';
	object->content = input->data + start;

	auto_free char *name =
		objects_name(words.items[1], object->content, object->length, strlen(object->id));

	if (text_equal(name, object->id))
		object->type = words.items[1];
	return object->type;
}

static int compare_ids(const void *a, const void *b)
{
	return strcmp(((const struct object *)a)->id, ((const struct object *)b)->id);
}

const struct object *objects_get(struct objects *objects, const char *id)
{
	struct object **known = tfind(&(struct object){ id }, &objects->known, compare_ids);
	struct object *object = known ? *known : must(calloc(1, sizeof *object));

	if (!known) {
		object->id = text_copy(id);
		must(tsearch(object, &objects->known, compare_ids));
		if (objects->fd >= 0 && !fetch(objects, object))
			close(take_fd(&objects->fd));
	}
	return object->type ? object : NULL;
}
