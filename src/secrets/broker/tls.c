#include "secrets/broker/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "secrets/trust.h"

#define HTTP1 "\x08http/1.1"

enum {
	ROOTS_SIZE_MAX = 256 << 20,
	READ_AHEAD_SIZE = 64 << 10,
};

static SSL_CTX *accepting, *connecting;
static struct buffer roots;

int broker_tls_error(struct error *err, const char *what)
{
	const char *reason = ERR_reason_error_string(ERR_peek_last_error());

	return error_set(err, "%s: %s", what, reason ? reason : "OpenSSL gives no reason");
}

/*
 * Parsing all of a system's authorities takes OpenSSL 40 ms. So this parses only those whose bytes
 * hold the name of an issuer in the server's chain, and then leaves the decision to OpenSSL.
 */
static void add_issuers(X509_STORE *store, const X509 *certificate)
{
	const unsigned char *at = (const unsigned char *)roots.data, *end = at + roots.length,
			    *name;
	size_t name_size;
	int tag, class;
	long size;

	if (!X509_NAME_get0_der(X509_get_issuer_name(certificate), &name, &name_size))
		return;
	for (const unsigned char *start = at; at < end; start = at += size) {
		if (ASN1_get_object(&at, &size, &tag, &class, end - at) != V_ASN1_CONSTRUCTED)
			return;

		X509 *root = memmem(at, (size_t)size, name, name_size)
				     ? d2i_X509(NULL, &start, end - start)
				     : NULL;

		if (root)
			X509_STORE_add_cert(store, root);
		X509_free(root);
	}
}

static int verify(X509_STORE_CTX *check, void *context)
{
	STACK_OF(X509) *chain = X509_STORE_CTX_get0_untrusted(check);

	for (int i = 0; i < sk_X509_num(chain); i++)
		add_issuers(X509_STORE_CTX_get0_store(check), sk_X509_value(chain, i));
	return X509_verify_cert(check);
}

static int choose_protocol(SSL *ssl, const unsigned char **chosen, unsigned char *chosen_size,
			   const unsigned char *offered, unsigned offered_size, void *context)
{
	*chosen = (const unsigned char *)&HTTP1[1];
	*chosen_size = (unsigned char)HTTP1[0];
	return memmem(offered, offered_size, HTTP1, strlen(HTTP1)) ? SSL_TLSEXT_ERR_OK
								   : SSL_TLSEXT_ERR_NOACK;
}

static SSL_CTX *new_context(const SSL_METHOD *method)
{
	SSL_CTX *context = must(SSL_CTX_new(method));

	SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
	SSL_CTX_set_mode(context,
			 SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
	SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
	SSL_CTX_set_read_ahead(context, 1);
	SSL_CTX_set_default_read_buffer_len(context, READ_AHEAD_SIZE);
	return context;
}

int broker_tls_open(const char *directory, struct error *err)
{
	auto_free char *identity = path_join(directory, TRUST_IDENTITY);
	auto_free char *path = path_join(directory, TRUST_ROOTS);
	auto_close int fd = file_open(AT_FDCWD, path, O_RDONLY);

	if (fd < 0 || file_read(fd, ROOTS_SIZE_MAX, &roots) < 0)
		return error_errno(err, "cannot read %s", path);
	accepting = new_context(TLS_server_method());
	SSL_CTX_set_alpn_select_cb(accepting, choose_protocol, NULL);
	SSL_CTX_set_num_tickets(accepting, 0);
	SSL_CTX_set_mode(accepting, SSL_MODE_NO_AUTO_CHAIN);
	if (SSL_CTX_use_certificate_file(accepting, identity, SSL_FILETYPE_PEM) != 1 ||
	    SSL_CTX_use_PrivateKey_file(accepting, identity, SSL_FILETYPE_PEM) != 1)
		return broker_tls_error(err, identity);

	connecting = new_context(TLS_client_method());
	SSL_CTX_set_alpn_protos(connecting, (const unsigned char *)HTTP1, strlen(HTTP1));
	SSL_CTX_set_verify(connecting, SSL_VERIFY_PEER, NULL);
	SSL_CTX_set_cert_verify_callback(connecting, verify, NULL);
	/* As for curl, whatever the user lists is trusted, even if it is no root. */
	X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(connecting), X509_V_FLAG_PARTIAL_CHAIN);
	X509_VERIFY_PARAM_set_hostflags(SSL_CTX_get0_param(connecting),
					X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
	return 0;
}

static SSL *new_session(SSL_CTX *context, int fd)
{
	SSL *ssl = must(SSL_new(context));

	must(SSL_set_fd(ssl, fd) ? ssl : NULL);
	return ssl;
}

SSL *broker_tls_accept(int fd)
{
	SSL *ssl = new_session(accepting, fd);

	SSL_set_accept_state(ssl);
	return ssl;
}

SSL *broker_tls_connect(int fd, const struct destination *host)
{
	SSL *ssl = new_session(connecting, fd);
	const struct in6_addr *address = &host->prefix.address;
	bool set = host->kind == DESTINATION_NAME
			   ? SSL_set1_host(ssl, host->name) &&
				     SSL_set_tlsext_host_name(ssl, (char *)host->name)
			   : X509_VERIFY_PARAM_set1_ip(SSL_get0_param(ssl), address_bytes(address),
						       address_size(address));

	/* These fail only for want of memory, and then any certificate would do. */
	must(set ? ssl : NULL);
	SSL_set_connect_state(ssl);
	return ssl;
}
