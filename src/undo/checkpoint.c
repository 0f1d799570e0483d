#include "undo/checkpoint.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "store/store.h"

#define START "dev-sandbox undo "

enum {
	FORMAT = 1,
	RECORD_SIZE_MAX = 64 << 20
};

const char *const checkpoint_kinds[] = { "start", "during", "end", "before-undo", "after-undo" };

/* A field has one of a number, a text and a list. */
struct record_field {
	const char *name;
	uint64_t *number;
	const char **text;
	strings *list;
};

typedef LIST(struct record_field) field_list;

static field_list fields_of(struct checkpoint *checkpoint, const char **kind)
{
	const struct record_field all[] = {
		{ "kind", .text = kind },
		{ "time", (uint64_t *)&checkpoint->taken_ns },
		{ "run", &checkpoint->run },
		{ "undoable", &checkpoint->undoable },
		{ "boundary", &checkpoint->boundary },
		{ "since", &checkpoint->since },
		{ "changer", .text = &checkpoint->changer },
		{ "removed-work", &checkpoint->removed_work },
		{ "trusted-until", (uint64_t *)&checkpoint->trusted_until_ns },
		{ "command", .text = &checkpoint->command },
		{ "summary", .text = &checkpoint->summary },
		{ "mode", &checkpoint->top_mode },
		{ "list", .text = &checkpoint->full_list },
		{ "changes", .text = &checkpoint->changes_list },
		{ "days", &checkpoint->limits.days },
		{ "size", &checkpoint->limits.total_bytes },
		{ "file-size", &checkpoint->limits.file_bytes },
		{ "outside", .text = &checkpoint->outside },
		{ "excluded", .list = &checkpoint->excluded },
		{ "placeholder", .list = &checkpoint->placeholders },
		{ "guarded", .list = &checkpoint->guarded },
	};
	field_list fields = { 0 };

	for (size_t i = 0; i < COUNT(all); i++)
		list_add(&fields, all[i]);
	return fields;
}

static int compare_numbers(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

number_list checkpoint_numbers(const struct host *host)
{
	auto_close int fd = store_look(host, UNDO);
	strings names = file_names(fd, ".");
	number_list numbers = { 0 };

	list_each (name, &names)
		if (strtoull(*name, NULL, 10))
			list_add(&numbers, strtoull(*name, NULL, 10));
	strings_free(&names);
	list_sort(&numbers, compare_numbers);
	return numbers;
}

static char *path_of(const struct host *host, uint64_t number)
{
	auto_free char *name = text_format(UNDO "/%" PRIu64, number);

	return store_path(host, name);
}

bool checkpoint_exists(const struct host *host, uint64_t number)
{
	auto_free char *path = path_of(host, number);

	return access(path, F_OK) == 0;
}

static void set_field(const struct record_field *field, const char *value)
{
	if (field->number)
		*field->number = strtoull(value, NULL, 10);
	else if (field->text)
		*field->text = value;
	else
		list_add(field->list, value);
}

void checkpoint_parse(const struct buffer *content, struct checkpoint *checkpoint)
{
	const char *kind = NULL;
	field_list fields = fields_of(checkpoint, &kind);
	strings given = buffer_fields(content);

	*checkpoint = (struct checkpoint){ .command = "", .changer = "", .summary = "" };
	list_each (text, &given) {
		list_each (field, &fields) {
			const char *rest = text_after(*text, field->name);

			if (rest && *rest == '=')
				set_field(field, rest + 1);
		}
	}
	for (size_t i = 0; i < COUNT(checkpoint_kinds); i++)
		if (text_equal(kind, checkpoint_kinds[i]))
			checkpoint->kind = (enum checkpoint_kind)i;
	free(given.items);
	free(fields.items);
}

int checkpoint_read(const struct host *host, uint64_t number, struct checkpoint *checkpoint,
		    struct error *err)
{
	auto_free char *path = path_of(host, number);
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);
	struct buffer content = { 0 };
	char *end = NULL;

	if (fd < 0 && errno == ENOENT)
		return error_set(
			err, "there is no checkpoint %" PRIu64 "; see 'dev-sandbox undo --list'",
			number);
	if (fd < 0 || file_read(fd, RECORD_SIZE_MAX, &content) < 0)
		return error_errno(err, "cannot read %s", path);

	const char *version = text_after(content.data, START);
	long format = version ? strtol(version, &end, 10) : 0;

	if (format > FORMAT)
		return error_set(err, "%s has format %ld, from a newer dev-sandbox; upgrade", path,
				 format);
	*checkpoint = (struct checkpoint){ 0 };
	if (format == FORMAT && *end++ == '\n')
		checkpoint_parse(
			&(struct buffer){ end, content.length - (size_t)(end - content.data) },
			checkpoint);
	checkpoint->number = number;
	return checkpoint->full_list ? 0 : error_set(err, "%s is damaged; remove that file", path);
}

int checkpoint_read_last(const struct host *host, struct checkpoint *checkpoint, struct error *err)
{
	number_list numbers = checkpoint_numbers(host);
	auto_free uint64_t *all = numbers.items;

	*checkpoint = (struct checkpoint){ 0 };
	return all ? checkpoint_read(host, all[numbers.count - 1], checkpoint, err) : 0;
}

static void add_field(struct buffer *content, const char *name, const char *value)
{
	buffer_format(content, "%s=", name);
	buffer_add_field(content, value);
}

int checkpoint_write(const struct host *host, const struct checkpoint *checkpoint,
		     struct error *err)
{
	const char *kind = checkpoint_kinds[checkpoint->kind];
	struct checkpoint readable = *checkpoint;
	field_list fields = fields_of(&readable, &kind);
	auto_free char *name = text_format("%" PRIu64, checkpoint->number);
	auto_close int fd = store_look(host, UNDO);
	struct buffer content = { 0 };

	buffer_format(&content, START "%d\n", FORMAT);
	list_each (field, &fields) {
		if (field->number)
			add_field(&content, field->name, text_format("%" PRIu64, *field->number));
		if (field->text && *field->text)
			add_field(&content, field->name, *field->text);
		if (field->list)
			list_each (value, field->list)
				add_field(&content, field->name, *value);
	}
	if (file_replace(fd, name, content.data, content.length, 0600) < 0)
		return error_errno(err, "cannot write in %s", store_path(host, UNDO));
	return 0;
}
