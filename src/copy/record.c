#include "copy/record.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "copy/copies.h"
#include "guard/plan.h"

#define START "dev-sandbox copy "

enum {
	RECORD_SIZE_MAX = 64 << 20
};

static void add_field(struct buffer *content, char letter, const char *text)
{
	buffer_add(content, &letter, 1);
	buffer_add_field(content, text);
}

struct buffer record_format(const struct record *record)
{
	auto_free char *created = text_format("%" PRId64, record->created_ns);
	struct buffer content = { 0 };

	buffer_format(&content, START "%d\n", COPY_FORMAT);
	add_field(&content, 'n', record->name);
	add_field(&content, 't', created);
	if (record->outside)
		add_field(&content, 'o', record->outside);
	list_each (path, &record->excluded)
		add_field(&content, 'x', *path);
	list_each (rule, &record->guarded)
		add_field(&content, 'g', *rule);
	list_each (path, &record->repositories)
		add_field(&content, 'r', *path);
	list_each (layer, &record->layers) {
		add_field(&content, 'l', layer->source);
		add_field(&content, 'p', layer->place);
	}
	return content;
}

static bool take_field(struct record *record, char letter, const char *text)
{
	if (letter == 'n')
		record->name = text;
	else if (letter == 't')
		record->created_ns = strtoll(text, NULL, 10);
	else if (letter == 'o')
		record->outside = text;
	else if (letter == 'x')
		list_add(&record->excluded, text);
	else if (letter == 'g' && *text)
		list_add(&record->guarded, text);
	else if (letter == 'r')
		list_add(&record->repositories, text);
	else if (letter == 'l')
		list_add(&record->layers, (struct layer){ text, "" });
	else if (letter == 'p' && record->layers.count)
		record->layers.items[record->layers.count - 1].place = text;
	else
		return false;
	return true;
}

static bool is_own(const struct record *record, const char *path)
{
	if (*path != '/')
		return path_is_plain(path);
	return record->outside && path_is_plain(path + 1) && path_below(path, record->outside);
}

static bool is_sound(const struct record *record)
{
	bool sound = record_is_name(record->name);

	list_each (rule, &record->guarded)
		sound &= **rule == RULE_PATH || **rule == RULE_GIT || **rule == RULE_PACKAGES;
	list_each (path, &record->repositories)
		sound &= is_own(record, *path);
	list_each (layer, &record->layers)
		sound &= is_own(record, layer->source) &&
			 (!*layer->place || is_own(record, layer->place));
	return sound;
}

int record_read(int fd, struct record *record, struct error *err)
{
	struct buffer content = { 0 };
	char *at = NULL;

	*record = (struct record){ 0 };
	if (fd < 0 || file_read(fd, RECORD_SIZE_MAX, &content) < 0)
		return error_errno(err, "cannot read its record");

	const char *version = text_after(content.data, START), *end = content.data + content.length;
	long format = version ? strtol(version, &at, 10) : 0;
	bool sound = format == COPY_FORMAT && *at++ == '\n';

	if (format > COPY_FORMAT)
		return error_set(err, "it has format %ld, from a newer dev-sandbox; upgrade",
				 format);
	for (; sound && at < end; at += strlen(at) + 1)
		sound = take_field(record, *at, at + 1);
	if (!sound || !record->name)
		return error_set(err, "its record is damaged; 'dev-sandbox discard' removes it");
	if (!is_sound(record))
		return error_set(err,
				 "its record reaches beyond the project, or loosens the guard; "
				 "'dev-sandbox discard' removes it");
	return 0;
}

int record_save(int copy_fd, const struct record *record, struct error *err)
{
	struct buffer content = record_format(record);
	auto_free char *data = content.data;

	if (file_replace(copy_fd, COPY_RECORD, data, content.length, 0600) < 0)
		return error_errno(err, "cannot write the record of the copy %s", record->name);
	return 0;
}

int record_load(int copy_fd, struct record *record, struct error *err)
{
	auto_close int fd = file_open(copy_fd, COPY_RECORD, O_RDONLY);

	return record_read(fd, record, err);
}

bool record_is_name(const char *name)
{
	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && (at == name || !strchr("-_", *at)))
			return false;
	return *name && strlen(name) <= COPY_NAME_LENGTH_MAX;
}

bool record_excludes(const struct record *record, const char *path)
{
	list_each (excluded, &record->excluded)
		if (path_below(path, *excluded))
			return true;
	return false;
}

struct mount record_overlay(const struct record *record, const struct layer *layer, size_t index,
			    const char *project, const char *copy_path)
{
	bool outside = *layer->place == '/';

	return (struct mount){
		MOUNT_OVERLAY,
		path_absolute(project, layer->place),
		path_absolute(project, layer->source),
		text_format("%s/" COPY_LAYERS "/%zu", copy_path, index),
		.upper = text_format("%s/%s/%s", copy_path, outside ? COPY_GIT : COPY_TREE,
				     outside ? path_below(layer->place, record->outside)
					     : layer->place),
		.origin = "an ignored directory in the copy",
	};
}
