#include "guard/listing.h"

#include <dirent.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "guard/pattern.h"
#include "guard/snapshot.h"

/* The version, then a head, a path and a listing for each directory, in the order of the walk. */
#define CACHE "listings"

enum {
	FORMAT = 2,
	NS_PER_S = 1000000000,
	THREADS_MAX = 7,
	/* Fewer than this are not worth a thread. */
	LISTINGS_PER_THREAD = 1000,
	BATCH = 64
};

struct __attribute__((packed)) head {
	uint64_t inode;
	/* 0 if the directory may change again without that showing. */
	uint64_t ctime_ns;
	/* Of the path and the listing. */
	uint32_t size;
	uint8_t whole;
	char path[];
};

enum state {
	UNKNOWN,
	CURRENT,
	STALE
};

struct listings {
	const struct site *site;
	const strings *notable;
	uint64_t version;
	struct timespec began;

	char *cache;
	size_t cache_size;
	LIST(const struct head *) known;
	/* An enum state for each of `known`. */
	atomic_char *states;
	/* Where in `known` the walk is expected next. */
	size_t next;
	/* For when it goes elsewhere: a hash table of positions in `known`, counted from 1. */
	uint32_t *slots;

	/* What the walk was given, and so the next cache. */
	LIST(const struct head *) used;
	LIST(char *) allocated;
	bool changed;

	pthread_t threads[THREADS_MAX];
	size_t thread_count;
	/* How many of `known`, from the first, no thread has taken. */
	atomic_long left;
};

static uint64_t ns_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static enum state state_of(struct listings *listings, int project_fd, size_t at)
{
	const struct head *head = listings->known.items[at];
	struct stat status;

	if (listings->states[at] == UNKNOWN)
		listings->states[at] = fstatat(project_fd, *head->path ? head->path : ".", &status,
					       AT_SYMLINK_NOFOLLOW) == 0 &&
						       head->inode == status.st_ino &&
						       head->ctime_ns == ns_of(status.st_ctim)
					       ? CURRENT
					       : STALE;
	return (enum state)listings->states[at];
}

/* Most of a large scan is stat, so threads do that from the far end until they meet the walk. */
static void *stat_ahead(void *context)
{
	struct listings *listings = context;
	/* Threads that share a descriptor contend for its reference count. */
	auto_close int fd = file_open(listings->site->project_fd, ".", O_PATH);

	for (long end; (end = atomic_fetch_sub(&listings->left, BATCH)) > 0;)
		for (long at = MAX(end - BATCH, 0); at < end; at++)
			state_of(listings, fd, (size_t)at);
	return NULL;
}

static void start_threads(struct listings *listings)
{
	size_t wanted = MIN(listings->known.count / LISTINGS_PER_THREAD, THREADS_MAX);
	size_t *count = &listings->thread_count;
	cpu_set_t cpus;

	listings->left = (long)listings->known.count;
	if (wanted && sched_getaffinity(0, sizeof cpus, &cpus) == 0)
		while (*count < MIN(wanted, (size_t)CPU_COUNT(&cpus) - 1) &&
		       pthread_create(&listings->threads[*count], NULL, stat_ahead, listings) == 0)
			++*count;
}

static void load(struct listings *listings)
{
	auto_close int fd = file_open(listings->site->guard_fd, CACHE, O_RDONLY);
	off_t size = lseek(fd, 0, SEEK_END);

	listings->cache_size = size > (off_t)sizeof listings->version ? (size_t)size : 0;
	listings->cache =
		mmap(NULL, listings->cache_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (listings->cache == MAP_FAILED ||
	    memcmp(listings->cache, &listings->version, sizeof listings->version) != 0)
		return;
	for (const char *at = listings->cache + sizeof listings->version,
			*end = listings->cache + size;
	     (size_t)(end - at) > sizeof(struct head);) {
		const struct head *head = (const void *)at;

		if (head->size < 2 || head->size > (size_t)(end - head->path))
			return;
		at = head->path + head->size;
		if (at[-1] || at[-2])
			return;
		list_add(&listings->known, head);
	}
}

struct listings *listings_open(const struct site *site, const strings *notable)
{
	struct listings *listings = must(malloc(sizeof *listings));

	*listings = (struct listings){ site, notable, FORMAT };
	list_each (pattern, notable)
		listings->version = listings->version * 31 + text_hash(*pattern);
	clock_gettime(CLOCK_REALTIME_COARSE, &listings->began);
	load(listings);
	listings->states = must(calloc(listings->known.count + 1, sizeof *listings->states));
	start_threads(listings);
	return listings;
}

static void save(const struct listings *listings)
{
	struct buffer text = { 0 };

	buffer_add(&text, &listings->version, sizeof listings->version);
	list_each (head, &listings->used)
		if ((*head)->ctime_ns)
			buffer_add(&text, *head, sizeof **head + (*head)->size);
	cache_write(listings->site->guard_fd, CACHE, &text);
	free(text.data);
}

void listings_close(struct listings *listings)
{
	listings->left = 0;
	if (listings->changed)
		save(listings);
	while (listings->thread_count)
		pthread_join(listings->threads[--listings->thread_count], NULL);
	if (listings->cache != MAP_FAILED)
		munmap(listings->cache, listings->cache_size);
	list_each (text, &listings->allocated)
		free(*text);
	free(listings->allocated.items);
	free(listings->used.items);
	free(listings->known.items);
	free(listings->states);
	free(listings->slots);
	free(listings);
}

static uint32_t *slot_of(const struct listings *listings, const char *path)
{
	for (size_t at = text_hash(path);; at++) {
		uint32_t *slot = &listings->slots[at % (2 * listings->known.count + 1)];

		if (!*slot || strcmp(listings->known.items[*slot - 1]->path, path) == 0)
			return slot;
	}
}

/* Counted from 1; 0 if it is not known. */
static size_t position_of(struct listings *listings, const char *path)
{
	size_t count = listings->known.count;

	if (listings->next < count && !strcmp(listings->known.items[listings->next]->path, path))
		return listings->next + 1;
	if (!listings->slots) {
		listings->slots = must(calloc(2 * count + 1, sizeof *listings->slots));
		for (uint32_t i = 0; i < count; i++)
			*slot_of(listings, listings->known.items[i]->path) = i + 1;
	}
	return *slot_of(listings, path);
}

static const struct head *recall(struct listings *listings, const char *path)
{
	size_t position = position_of(listings, path);

	if (!position)
		return NULL;
	listings->next = position;
	return state_of(listings, listings->site->project_fd, position - 1) == CURRENT
		       ? listings->known.items[position - 1]
		       : NULL;
}

/* A second change within one tick of the file system's clock would leave the same ctime. */
static bool is_settled(const struct listings *listings, struct timespec ctime)
{
	uint64_t tick_ns = ctime.tv_nsec % (NS_PER_S / 100) ? 0 : 2ULL * NS_PER_S;

	return ns_of(ctime) + tick_ns < ns_of(listings->began);
}

static const struct head *remember(struct listings *listings, const char *path,
				   const struct stat *status, struct buffer names, bool whole)
{
	uint64_t ctime_ns = is_settled(listings, status->st_ctim) ? ns_of(status->st_ctim) : 0;
	size_t size = strlen(path) + 1 + names.length + 1;
	struct head head = { status->st_ino, ctime_ns, (uint32_t)size, whole };
	struct buffer text = { 0 };

	buffer_add(&text, &head, sizeof head);
	buffer_add_field(&text, path);
	buffer_add(&text, names.length ? names.data : "", names.length);
	listings->changed |= ctime_ns != 0;
	list_add(&listings->allocated, text.data);
	list_add(&listings->used, (const void *)text.data);
	return (const void *)text.data;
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
	list_each (pattern, listings->notable)
		whole = whole || pattern_step(*pattern, name);
	if (whole)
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
				buffer_add_field(names, entry->d_name);
			}
		}
	}
	return (int)length;
}

const char *listings_get(struct listings *listings, const char *path, bool whole, uint64_t *stamp)
{
	const struct head *head = recall(listings, path);

	if (head && head->whole >= whole) {
		list_add(&listings->used, head);
		*stamp = head->ctime_ns;
		return listing_next(head->path);
	}

	auto_close int fd = file_open(listings->site->project_fd, path, O_RDONLY | O_DIRECTORY);
	struct buffer names = { 0 };
	struct stat status;

	/* By way of ".", which fails for a directory that can be listed but not searched. */
	bool read = fd >= 0 && fstatat(fd, ".", &status, 0) == 0 &&
		    read_names(listings, fd, whole, &names) == 0;
	auto_free char *data = names.data;

	if (!read)
		return NULL;
	*stamp = ns_of(status.st_ctim);
	return listing_next(remember(listings, path, &status, names, whole)->path);
}

void listings_note(struct listings *listings, const char *path, const char *note)
{
	auto_close int fd = file_open(listings->site->project_fd, path, O_PATH);
	struct statfs system;
	struct stat status;

	/* In a tmpfs, no write through a mapping need change the ctime. */
	if (fstat(fd, &status) == 0 && fstatfs(fd, &system) == 0 && system.f_type != TMPFS_MAGIC)
		remember(listings, path, &status, (struct buffer){ (char *)note, strlen(note) + 1 },
			 false);
}

bool listings_has_note(struct listings *listings, const char *path, const char *note)
{
	const struct head *head = recall(listings, path);

	if (!head || !text_equal(listing_next(head->path), note))
		return false;
	list_add(&listings->used, head);
	return true;
}
