/* What the guard parses itself: an index, refs, git's answers about objects, and a snapshot. */
#include <sys/socket.h>

#include "base/loop.h"
#include "fuzz/fuzz.h"
#include "guard/index.h"
#include "guard/objects.h"
#include "guard/tips.h"

/* The name of the blob "a". */
#define BLOB "2e65efe2a145dda7ee51d1741299f848e5bf752e"

static void read_object(const struct buffer *input)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) < 0)
		abort();
	file_write(ends[1], input->data, input->length);
	shutdown(ends[1], SHUT_WR);

	struct objects objects = { -1, ends[0], INT32_MAX + loop_now_ms() };
	const struct object *object = objects_get(&objects, BLOB);

	assert(!object || (object->length == 1 && text_equal(object->content, "a")));
	objects_close(&objects);
	free(objects.input.data);
	close(ends[1]);
}

static void read_refs(int dir_fd)
{
	struct site site = { .project_fd = dir_fd, .guard_fd = dir_fd };
	struct scan scan = { 0 };
	strings ids = { 0 };

	list_add(&scan.git_dirs, ".");
	tips_note(&site, &scan);
	tips_read(&site, ".", &ids);
	list_each (id, &ids)
		assert(strlen(*id) == 40 || strlen(*id) == 64);
}

static void read_snapshot(int dir_fd, const char *name)
{
	struct snapshot snapshot;
	struct error err;

	if (snapshot_load(dir_fd, name, &snapshot, &err) < 0)
		assert(strstr(err.text, name));
	list_each (entry, &snapshot.files)
		assert(!entry->content[entry->length]);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	static const char *const files[] = { "packed-refs", "tips", "tips-stamp" };
	const struct buffer input = { .data = (char *)bytes, .length = length };
	char directory[] = "/dev/shm/dev-sandbox-fuzz-XXXXXX";
	auto_close int dir_fd = open(must(mkdtemp(directory)), O_RDONLY | O_DIRECTORY);
	auto_close int index_fd = fuzz_file(bytes, length);

	index_is_sound(index_fd, length & 1 ? INDEX_SHA256 : INDEX_SHA1);
	read_object(&input);
	cache_write(dir_fd, files[0], &input);
	read_refs(dir_fd);
	read_snapshot(dir_fd, files[0]);
	for (size_t i = 0; i < COUNT(files); i++)
		unlinkat(dir_fd, files[i], 0);
	rmdir(directory);
	return 0;
}
