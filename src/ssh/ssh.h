/*
 * SSH into a sandbox over a ProxyCommand's pipes. The keys are in ssh/ of dev-sandbox's state, and
 * serve all projects: the ProxyCommand decides where a connection goes, and a sandbox learns only
 * the server's key.
 *
 *   client, server   OpenSSH's private keys, each with its .pub
 *   known_hosts      the server's public key
 */
#pragma once

#include "base/host.h"
#include "sandbox/command.h"

/* Makes the keys that are missing. Returns their directory, locked until it is closed. */
int ssh_open_keys(const struct host *host, struct error *err);

/* The Host block for the host's project. `profile` may be NULL. Allocated; NULL with `err` set. */
char *ssh_host_block(const struct host *host, const char *alias, const char *profile,
		     struct error *err);

/* What to run inside for one connection. */
int ssh_server_command(const struct host *host, int keys_fd, struct command *command,
		       struct error *err);
