#include "guard/history.h"

#include <search.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "git/repository.h"
#include "guard/objects.h"
#include "guard/plan.h"
#include "guard/scan.h"
#include "guard/tips.h"

enum {
	/* How many commits behind the tips are looked at. */
	ANCESTORS_MAX = 2000
};

struct reader {
	const char *git_dir;
	struct objects objects;
	/* The tips, and then their ancestors, nearest first, as far as they are known yet. */
	strings commits;
	size_t commits_max;
	void *queued;
};

static void enqueue(struct reader *reader, const char *id)
{
	if (reader->commits.count >= reader->commits_max ||
	    tfind(id, &reader->queued, text_compare))
		return;
	must(tsearch(id, &reader->queued, text_compare));
	list_add(&reader->commits, id);
}

/* The tree of a commit. What it, or a tag, leads on to joins the queue. */
static const char *tree_of(struct reader *reader, const char *id)
{
	const struct object *object = objects_get(&reader->objects, id);
	const char *tree = NULL;

	if (!object || (!text_equal(object->type, "commit") && !text_equal(object->type, "tag")))
		return NULL;
	for (const char *line = object->content, *end; (end = strchr(line, '\n')); line = end + 1) {
		const char *next = text_after(line, "parent ") ? text_after(line, "parent ")
							       : text_after(line, "object ");

		if (text_after(line, "tree "))
			tree = text_slice(line + strlen("tree "),
					  (size_t)(end - line) - strlen("tree "));
		else if (next)
			enqueue(reader, text_slice(next, (size_t)(end - next)));
		else
			break;
	}
	return tree;
}

/* The object that has `name` in a tree, whose entries are "MODE NAME\0" and a name in binary. */
static const char *look_up(struct reader *reader, const char *id, const char *name, mode_t *mode)
{
	const struct object *tree = objects_get(&reader->objects, id);
	size_t id_size = strlen(id) / 2;

	if (!tree || !text_equal(tree->type, "tree"))
		return NULL;
	for (size_t at = 0, end; at < tree->length; at = end + id_size) {
		const char *item = tree->content + at, *space = strchr(item, ' ');
		struct buffer found = { 0 };

		end = at + strlen(item) + 1;
		if (!space || end + id_size > tree->length || !text_equal(space + 1, name))
			continue;
		*mode = (mode_t)strtoul(item, NULL, 8);
		for (size_t i = 0; i < id_size; i++)
			buffer_format(&found, "%02x", (unsigned char)tree->content[end + i]);
		return found.data;
	}
	return NULL;
}

/* The names that the file has as a blob: as it is, and as core.autocrlf would store it. */
static strings names_of(const struct guard_entry *file, size_t id_length)
{
	struct buffer plain = { 0 };
	strings names = { 0 };

	buffer_add(&plain, "", 0);
	for (size_t i = 0; i < file->length; i++)
		if (!text_after(file->content + i, "\r\n"))
			buffer_add(&plain, file->content + i, 1);
	list_add(&names, objects_name("blob", file->content, file->length, id_length));
	list_add(&names, objects_name("blob", plain.data, plain.length, id_length));
	free(plain.data);
	return names;
}

static bool search(struct reader *reader, const char *path, const struct guard_entry *file)
{
	strings parts = text_split(path, "/"), names = { 0 };

	for (size_t i = 0; i < reader->commits.count; i++) {
		const char *id = tree_of(reader, reader->commits.items[i]);
		mode_t mode = 0;

		list_each (part, &parts)
			id = id ? look_up(reader, id, *part, &mode) : NULL;
		if (!id || (mode & S_IFMT) != (file->mode & S_IFMT) ||
		    (S_ISREG(mode) && file->mode & ~mode & S_IXUSR))
			continue;
		if (!names.count)
			names = names_of(file, strlen(id));
		if (strings_have(&names, id))
			return true;
	}
	return false;
}

static bool open_reader(struct history *history, const char *git_dir)
{
	const struct site *site = history->site;
	auto_free char *pointer = path_join(git_dir, "commondir");
	const char *common_dir = repository_follow(pointer);
	strings tips = { 0 };

	if (history->reader && text_equal(history->reader->git_dir, git_dir))
		return true;
	history_close(history);
	tips_read(site, guard_relative(site->host, git_dir), &tips);
	if (common_dir)
		tips_read(site, guard_relative(site->host, common_dir), &tips);
	else
		common_dir = git_dir;
	if (!tips.count || !scan_reaches(site->host, history->baseline, common_dir))
		return false;
	history->reader = must(calloc(1, sizeof *history->reader));
	history->reader->git_dir = text_copy(git_dir);
	history->reader->commits_max = tips.count + ANCESTORS_MAX;
	list_each (tip, &tips)
		enqueue(history->reader, *tip);
	objects_open(&history->reader->objects, site, common_dir);
	return true;
}

bool history_holds(struct history *history, const struct guard_entry *file)
{
	const struct site *site = history->site;

	if (!file->mode || *file->path == '/')
		return false;
	for (const char *top = file->path; *top;) {
		top = entry_directory(top);

		auto_free char *dot_git = path_join(top, ".git");
		auto_free char *absolute = site_path(site, dot_git);
		struct stat status;

		if (file_status(site->project_fd, dot_git, &status) < 0)
			continue;

		const char *git_dir =
			S_ISDIR(status.st_mode) ? absolute : repository_follow(absolute);

		return git_dir && !path_below(file->path, dot_git) &&
		       open_reader(history, git_dir) &&
		       search(history->reader, file->path + strlen(top), file);
	}
	return false;
}

void history_close(struct history *history)
{
	if (history->reader)
		objects_close(&history->reader->objects);
	history->reader = NULL;
}
