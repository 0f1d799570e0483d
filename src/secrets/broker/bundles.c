#include "secrets/broker/bundles.h"

#include <openssl/pem.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "secrets/broker/identity.h"
#include "secrets/broker/keystore.h"
#include "secrets/trust.h"

enum {
	BUNDLE_SIZE_MAX = 16 << 20
};

/* Debian, Arch and NixOS; Fedora; openSUSE; Alpine. */
static const char *const system_bundles[] = { "/etc/ssl/certs/ca-certificates.crt",
					      "/etc/pki/tls/certs/ca-bundle.crt",
					      "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem" };
static const char *const system_keystores[] = { "/etc/ssl/certs/java/cacerts",
						"/etc/pki/java/cacerts" };

/* Only certificates are taken, so a key that lies among them stays behind. */
static void add_pem(const char *text, certificates *all)
{
	BIO *in = must(BIO_new_mem_buf(text, -1));
	unsigned char *bytes;
	long length;

	while (PEM_bytes_read_bio(&bytes, &length, NULL, PEM_STRING_X509, in, NULL, NULL)) {
		struct buffer certificate = { (char *)bytes, (size_t)length };
		bool known = false;

		list_each (other, all)
			known |= other->length == certificate.length &&
				 memcmp(other->data, bytes, other->length) == 0;
		if (!known)
			list_add(all, certificate);
	}
	BIO_free(in);
}

static void add_file(struct derived *derived, const char *path, certificates *all)
{
	derived_depend(derived, path);

	auto_free char *text = file_read_trusted(path, BUNDLE_SIZE_MAX);

	if (text)
		add_pem(text_skip_mark(text), all);
}

/* A directory counts as changed when its names do, which is how authorities come and go. */
static void add_inputs(struct derived *derived, const char *kind, certificates *all)
{
	strings paths = derived_find_all(&derived->job.inputs, kind);

	list_each (path, &paths) {
		strings names =
			text_equal(kind, "trusted") ? file_names_trusted(*path) : (strings){ 0 };

		add_file(derived, *path, all);
		list_each (name, &names) {
			auto_free char *text =
				file_read_trusted(path_join(*path, *name), BUNDLE_SIZE_MAX);

			if (text)
				add_pem(text, all);
		}
	}
}

static void write_pem(struct derived *derived, const char *name, const certificates *first,
		      const certificates *second)
{
	BIO *out = must(BIO_new(BIO_s_mem()));
	certificates all = { 0 };
	char *text;

	list_append(&all, first);
	list_append(&all, second);
	list_each (certificate, &all)
		PEM_write_bio(out, PEM_STRING_X509, "", (unsigned char *)certificate->data,
			      (long)certificate->length);
	BIO_write(out, "", 1);
	BIO_get_mem_data(out, &text);
	derived_write(derived, name, text);
	BIO_free(out);
}

static void write_bytes(struct derived *derived, int dir_fd, const char *name,
			const struct buffer *content)
{
	if (file_replace(dir_fd, name, content->data, content->length, 0600) < 0)
		derived->failure = errno;
	list_add(&derived->written, name);
}

/* The real path of a file that exists and is not yet in `seen`, or NULL. */
static const char *find_new(struct derived *derived, const char *path, strings *seen)
{
	char *real = realpath(path, NULL);

	if (!real || strings_have(seen, real)) {
		derived_depend(derived, path);
		return NULL;
	}
	list_add(seen, real);
	return real;
}

static void extend_bundles(struct derived *derived, const certificates *added, strings *seen)
{
	strings paths = derived_find_all(&derived->job.inputs, "extend");

	list_each (path, &paths) {
		const char *real = find_new(derived, *path, seen);
		const char *name = text_format("bundle-%zu.pem", seen->count);
		certificates original = { 0 };

		if (real)
			add_file(derived, *path, &original);
		if (original.count) {
			write_pem(derived, name, added, &original);
			derived_note(derived, name, real);
		}
	}
}

static void write_keystores(struct derived *derived, const certificates *system,
			    const certificates *added)
{
	strings paths = derived_find_all(&derived->job.inputs, "keystore"), seen = { 0 };

	for (size_t i = 0; i < COUNT(system_keystores); i++)
		list_add(&paths, system_keystores[i]);
	list_each (path, &paths) {
		const char *real = find_new(derived, *path, &seen),
			   *name = text_format("keystore-%zu", seen.count);
		struct buffer original = { 0 };

		if (!real)
			continue;
		derived_depend(derived, *path);

		auto_close int fd = file_open(AT_FDCWD, real, O_RDONLY);

		file_read(fd, BUNDLE_SIZE_MAX, &original);

		struct buffer extended = keystore_extend(&original, system, added);

		write_bytes(derived, derived->files_fd, name, &extended);
		derived_note(derived, name, real);
	}
}

/* A running sandbox goes on trusting the authority that it started with, so that is made only once.
 */
static int add_own_authority(struct derived *derived, certificates *all, struct error *err)
{
	auto_free char *text = file_read_text(derived->dir_fd, TRUST_IDENTITY, BUNDLE_SIZE_MAX);
	strings sites = derived_find_all(&derived->job.inputs, "site");
	certificates chain = { 0 };

	add_pem(text ? text : "", &chain);
	if (chain.count != 2) {
		char *made = identity_make(&sites, err);

		if (!made)
			return -1;
		write_bytes(derived, derived->dir_fd, TRUST_IDENTITY,
			    &(struct buffer){ made, strlen(made) });
		add_pem(made, &chain);
	}
	derived_depend(derived, path_join(derived->job.directory, TRUST_IDENTITY));
	if (!chain.items)
		return error_set(err, "cannot read the broker's certificate back");
	list_add(all, chain.items[chain.count - 1]);
	return 0;
}

int bundles_make(struct error *err)
{
	certificates system = { 0 }, extra = { 0 }, own = { 0 };
	struct buffer roots = { 0 };
	struct derived derived;
	strings seen = { 0 };

	if (derived_open(&derived, err) < 0 || add_own_authority(&derived, &own, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT(system_bundles); i++) {
		const char *real = find_new(&derived, system_bundles[i], &seen);

		if (real) {
			add_file(&derived, system_bundles[i], &system);
			derived_note(&derived, TRUST_BUNDLE, real);
		}
	}

	certificates all = { 0 };

	list_append(&all, &system);
	add_inputs(&derived, "trusted", &all);
	list_each (certificate, &all)
		buffer_add(&roots, certificate->data, certificate->length);
	write_bytes(&derived, derived.dir_fd, TRUST_ROOTS, &roots);
	add_inputs(&derived, "inside", &all);
	write_pem(&derived, TRUST_BUNDLE, &own, &all);
	add_inputs(&derived, "extra", &extra);
	write_pem(&derived, TRUST_EXTRA, &own, &extra);
	extend_bundles(&derived, &own, &seen);
	write_keystores(&derived, &system, &own);
	return derived_save(&derived, err);
}
