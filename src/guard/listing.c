#include "guard/listing.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/file.h"
#include "guard/snapshot.h"

/* The version, then a head, a path and a listing for each directory. */
#define CACHE "listings"

enum {
	FORMAT = 1,
	NS_PER_S = 1000000000,
	THREADS_MAX = 8,
	/* Fewer than this are not worth a thread. */
	LISTINGS_PER_THREAD = 500,
	BATCH = 64
};

struct head {
	uint64_t inode;
	/* 0 if the directory may change again without that showing. */
	uint64_t ctime_ns;
	/* Of the path and the listing. */
	uint32_t size;
	uint32_t whole;
};

struct listing {
	struct head head;
	/* The listing follows it. */
	const char *path;
	bool current;
	bool used;
	bool allocated;
};

static uint64_t ns_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static uint32_t *slot_of(const struct listings *listings, const char *path)
{
	for (size_t at = text_hash(path);; at++) {
		uint32_t *slot = &listings->slots[at & (listings->slot_count - 1)];

		if (!*slot || strcmp(listings->known.items[*slot - 1].path, path) == 0)
			return slot;
	}
}

static void parse(struct listings *listings)
{
	const char *at = listings->cache, *end = at + listings->cache_size;
	struct head head;

	if (memcmp(at, &listings->version, sizeof listings->version) != 0)
		return;
	for (at += sizeof listings->version; (size_t)(end - at) > sizeof head; at += head.size) {
		memcpy(&head, at, sizeof head);
		at += sizeof head;
		if (head.size < 2 || head.size > (size_t)(end - at) || at[head.size - 1] ||
		    at[head.size - 2])
			return;
		list_add(&listings->known, (struct listing){ head, at });
	}
}

struct survey {
	struct listings *listings;
	atomic_size_t next;
};

/* Finds out which listings still hold. Nearly all the time of a scan is spent here. */
static void *survey_some(void *context)
{
	struct survey *survey = context;
	const struct listings *listings = survey->listings;
	/* Threads that share a descriptor contend for its reference count. */
	auto_close int fd = file_open(listings->project_fd, ".", O_PATH);
	struct stat status;

	for (size_t at; (at = atomic_fetch_add(&survey->next, BATCH)) < listings->known.count;) {
		for (size_t end = MIN(at + BATCH, listings->known.count); at < end; at++) {
			struct listing *known = &listings->known.items[at];

			known->current = fstatat(fd, known->path, &status,
						 AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) == 0 &&
					 known->head.inode == status.st_ino &&
					 known->head.ctime_ns == ns_of(status.st_ctim);
		}
	}
	return NULL;
}

static void survey_all(struct listings *listings)
{
	size_t wanted = MIN(listings->known.count / LISTINGS_PER_THREAD, THREADS_MAX), count = 0;
	struct survey survey = { listings };
	pthread_t threads[THREADS_MAX];
	cpu_set_t cpus;

	if (wanted > 1 && sched_getaffinity(0, sizeof cpus, &cpus) == 0)
		while (count + 1 < MIN(wanted, (size_t)CPU_COUNT(&cpus)) &&
		       pthread_create(&threads[count], NULL, survey_some, &survey) == 0)
			count++;
	survey_some(&survey);
	while (count)
		pthread_join(threads[--count], NULL);
}

void listings_open(struct listings *listings, int guard_fd)
{
	auto_close int fd = file_open(guard_fd, CACHE, O_RDONLY);
	struct stat status;

	clock_gettime(CLOCK_REALTIME_COARSE, &listings->began);
	listings->version += FORMAT;
	if (fd >= 0 && fstat(fd, &status) == 0 &&
	    (size_t)status.st_size > sizeof listings->version) {
		void *cache = mmap(NULL, (size_t)status.st_size, PROT_READ,
				   MAP_PRIVATE | MAP_POPULATE, fd, 0);

		listings->cache = cache == MAP_FAILED ? NULL : cache;
		listings->cache_size = (size_t)status.st_size;
	}
	if (listings->cache)
		parse(listings);
	for (listings->slot_count = 1; listings->slot_count <= 2 * listings->known.count;)
		listings->slot_count *= 2;
	listings->slots = must(calloc(listings->slot_count, sizeof *listings->slots));
	for (uint32_t i = 0; i < listings->known.count; i++)
		*slot_of(listings, listings->known.items[i].path) = i + 1;
	survey_all(listings);
}

void listings_close(struct listings *listings, int guard_fd)
{
	struct buffer text = { 0 };

	buffer_add(&text, &listings->version, sizeof listings->version);
	list_each (listing, &listings->known) {
		if (listings->changed && listing->used && listing->head.ctime_ns) {
			buffer_add(&text, &listing->head, sizeof listing->head);
			buffer_add(&text, listing->path, listing->head.size);
		}
		if (listing->allocated)
			free((void *)listing->path);
	}
	if (listings->changed)
		cache_write(guard_fd, CACHE, &text);
	if (listings->cache)
		munmap(listings->cache, listings->cache_size);
	free(text.data);
	free(listings->known.items);
	free(listings->slots);
}

/* 0 for a name that is left out. */
static char kind_of(const struct listings *listings, int dir_fd, const struct dirent64 *entry,
		    bool whole)
{
	const char *name = entry->d_name;
	unsigned type = entry->d_type;
	struct stat status;

	if (!strcmp(name, ".") || !strcmp(name, ".."))
		return 0;
	if (type == DT_UNKNOWN && fstatat(dir_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0)
		type = IFTODT(status.st_mode);
	if (type == DT_LNK)
		return LISTED_LINK;
	if (whole || listings->notable(name, listings->context))
		return type == DT_DIR ? LISTED_DIRECTORY : LISTED_FILE;
	return type == DT_DIR ? LISTED_PLAIN : 0;
}

static int read_names(const struct listings *listings, int fd, bool whole, struct buffer *names)
{
	_Alignas(struct dirent64) char entries[16384];
	ssize_t length;

	while ((length = getdents64(fd, entries, sizeof entries)) > 0) {
		for (ssize_t at = 0; at < length;) {
			const struct dirent64 *entry = (const void *)(entries + at);
			char kind = kind_of(listings, fd, entry, whole);

			at += entry->d_reclen;
			if (kind) {
				buffer_add(names, &kind, 1);
				buffer_add(names, entry->d_name, strlen(entry->d_name) + 1);
			}
		}
	}
	buffer_add(names, "", 1);
	return (int)length;
}

/* A second change within one tick of the file system's clock would leave the same ctime. */
static bool is_settled(const struct listings *listings, struct timespec ctime)
{
	uint64_t tick_ns = ctime.tv_nsec % (NS_PER_S / 100) ? 0 : 2ULL * NS_PER_S;

	return ns_of(ctime) + tick_ns < ns_of(listings->began);
}

static const struct listing *recall(struct listings *listings, const char *path, bool whole)
{
	uint32_t position = *slot_of(listings, path);
	struct listing *known = position ? &listings->known.items[position - 1] : NULL;

	if (!known || !known->current || known->head.whole < whole)
		return NULL;
	known->used = true;
	return known;
}

/* Takes over `text`, a path and its listing. */
static void remember(struct listings *listings, const struct stat *status, struct buffer text,
		     bool whole)
{
	uint64_t ctime_ns = is_settled(listings, status->st_ctim) ? ns_of(status->st_ctim) : 0;
	struct head head = { status->st_ino, ctime_ns, (uint32_t)text.length, whole };

	listings->changed |= ctime_ns != 0;
	list_add(&listings->known, (struct listing){ head, text.data, true, true, true });
}

const char *listings_get(struct listings *listings, const char *path, bool whole, uint64_t *stamp)
{
	const struct listing *known = recall(listings, path, whole);

	if (known) {
		*stamp = known->head.ctime_ns;
		return listing_next(known->path);
	}

	auto_close int fd = file_open(listings->project_fd, path, O_RDONLY | O_DIRECTORY);
	struct buffer text = { 0 };
	struct stat status;

	/* By way of ".", which fails for a directory that can be listed but not searched. */
	if (fd < 0 || fstatat(fd, ".", &status, 0) < 0)
		return NULL;
	*stamp = ns_of(status.st_ctim);
	buffer_add(&text, path, strlen(path) + 1);
	if (read_names(listings, fd, whole, &text) < 0) {
		free(text.data);
		return NULL;
	}
	remember(listings, &status, text, whole);
	return listing_next(text.data);
}

bool listings_passes(struct listings *listings, const char *path, bool (*test)(int fd))
{
	if (recall(listings, path, false))
		return true;

	auto_close int fd = file_open(listings->project_fd, path, O_RDONLY);
	struct buffer text = { 0 };
	struct stat status;

	/* What cannot be opened, the user's git cannot read either. */
	if (fd < 0)
		return true;
	if (fstat(fd, &status) < 0 || !test(fd))
		return false;
	buffer_add(&text, path, strlen(path) + 1);
	buffer_add(&text, "", 1);
	remember(listings, &status, text, false);
	return true;
}
