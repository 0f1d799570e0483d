#include "ssh/ssh.h"

#include <string.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "config/quote.h"

#define KEYS "ssh"
#define KNOWN_HOSTS "known_hosts"
#define KEY_ALIAS "dev-sandbox"

enum {
	KEY_SIZE_MAX = 16384
};

extern const char ssh_server_script[];
EMBED(ssh_server_script, "src/ssh/sshd.sh");

static bool exists(int keys_fd, const char *name)
{
	return faccessat(keys_fd, name, F_OK, 0) == 0;
}

static int make_key(const struct host *host, const char *directory, int keys_fd, const char *name,
		    struct error *err)
{
	auto_free char *public = text_format("%s.pub", name);

	if (exists(keys_fd, name) && exists(keys_fd, public))
		return 0;

	auto_free char *keygen = host_find_program(host, "ssh-keygen");
	struct program program = { (const char *[]){ keygen, "-q", "-t", "ed25519", "-N", "", "-C",
						     KEY_ALIAS, "-f", name, NULL },
				   .directory = directory, .fds = (int[]){ -1, -1, STDERR_FILENO },
				   .fd_count = 3 };

	if (!keygen)
		return error_set(err, "there is no ssh-keygen on PATH; install OpenSSH's client");
	unlinkat(keys_fd, name, 0);
	unlinkat(keys_fd, KNOWN_HOSTS, 0);

	int status = process_run(&program, err);

	return status > 0 ? error_set(err, "ssh-keygen cannot make a key in %s", directory)
			  : status;
}

static int write_known_hosts(int keys_fd)
{
	auto_free char *key = file_read_text(keys_fd, "server.pub", KEY_SIZE_MAX);
	auto_free char *line = key ? text_format(KEY_ALIAS " %s", key) : NULL;

	return line ? file_replace(keys_fd, KNOWN_HOSTS, line, strlen(line), 0600) : -1;
}

int ssh_open_keys(const struct host *host, struct error *err)
{
	auto_free char *directory = path_join(host->state_dir, KEYS);
	auto_close int fd = file_lock_directory(AT_FDCWD, directory);

	if (fd < 0)
		return error_errno(err, "cannot keep keys in %s", directory);
	if (make_key(host, directory, fd, "client", err) < 0 ||
	    make_key(host, directory, fd, "server", err) < 0)
		return -1;
	if (!exists(fd, KNOWN_HOSTS) && write_known_hosts(fd) < 0)
		return error_errno(err, "cannot write %s/" KNOWN_HOSTS, directory);
	return take_fd(&fd);
}

/* In the values that we write, ssh expands what follows a percent sign. */
static char *with_percent_doubled(const char *text)
{
	struct buffer doubled = { 0 };

	for (; *text; text++)
		buffer_add(&doubled, *text == '%' ? "%%" : text, *text == '%' ? 2 : 1);
	return buffer_take(&doubled);
}

/* Fails for text that has a control character or one of `special`. */
static int check_spelling(const char *text, const char *special, struct error *err)
{
	auto_free char *printable = text_printable(text);

	if (strpbrk(printable, special))
		return error_set(err, "ssh's configuration has no way to spell %s; rename it",
				 text);
	return 0;
}

char *ssh_host_block(const struct host *host, const char *alias, const char *profile,
		     struct error *err)
{
	const char *options = getenv("DEV_SANDBOX_ARGS");
	/* An editor started from the desktop lacks the variables of the user's shell. */
	const char *words[] = {
		/* Not by name: where ssh runs, PATH may lead into the project. */
		"/usr/bin/env",
		text_format("XDG_STATE_HOME=%s", path_parent(host->state_dir)),
		text_format("XDG_CONFIG_HOME=%s", path_parent(host->config_dir)),
		text_format("DEV_SANDBOX_ARGS=%s", options ? options : ""),
		host->executable,
		"--project",
		host->project,
		"ssh-config",
		"--connect",
		profile ? "--profile" : NULL,
		profile,
	};
	auto_free char *directory = with_percent_doubled(path_join(host->state_dir, KEYS));
	struct buffer proxy = { 0 };

	if (check_spelling(host->state_dir, "\\\"$", err) < 0)
		return NULL;
	for (size_t i = 0; i < COUNT(words) && words[i]; i++) {
		if (check_spelling(words[i], "\\", err) < 0)
			return NULL;
		buffer_format(&proxy, " %s", with_percent_doubled(quote_for_shell(words[i])));
	}
	return text_format("Host %s\n"
			   "  ProxyCommand%s\n"
			   "  User \"%s\"\n"
			   "  IdentityFile \"%s/client\"\n"
			   "  IdentitiesOnly yes\n"
			   "  IdentityAgent none\n"
			   "  PreferredAuthentications publickey\n"
			   "  HostKeyAlias " KEY_ALIAS "\n"
			   "  UserKnownHostsFile \"%s/" KNOWN_HOSTS "\"\n"
			   "  StrictHostKeyChecking yes\n"
			   "  UpdateHostKeys no\n"
			   "  ForwardAgent no\n"
			   "  ForwardX11 no\n",
			   alias, proxy.data, host->user, directory, directory);
}

int ssh_server_command(const struct host *host, int keys_fd, struct command *command,
		       struct error *err)
{
	auto_free char *server = file_read_text(keys_fd, "server", KEY_SIZE_MAX);
	char *client = server ? file_read_text(keys_fd, "client.pub", KEY_SIZE_MAX) : NULL;

	if (!client)
		return error_errno(err, "cannot read the keys in %s/" KEYS, host->state_dir);
	*command = (struct command){ .directory = host->project };
	strings_add(&command->argv, "/bin/sh", "-c", ssh_server_script, "sshd", text_trim(client),
		    text_format("/run/user/%u/sshd", host->uid));
	list_add(&command->env, text_format("SSHD_HOST_KEY=%s", server));
	return 0;
}
