/* ssh, and signing with ssh or gpg. */
#include "tools/tools.h"

#define AGENT "export SSH_AUTH_SOCK=~/agent.sock; "
#define SSH "ssh -o BatchMode=yes -p 2222 127.0.0.1 "

static void start_servers(void)
{
	need("command -v sshd", "sshd");
	assert_runs(LIB "start_ssh_agent; start_sshd");
}

Test(keys, git_pushes_over_ssh_with_the_agent)
{
	start_servers();
	put("~/.ssh/config", "Include hosts/*\nControlMaster auto\nControlPath ~/.ssh/none/%C\n");
	put("~/.ssh/hosts/forge", "Host forge\n  HostName 127.0.0.1\n  Port 2222\n  BatchMode yes\n"
				  "  IdentityFile ~/.ssh/id\n  IdentitiesOnly yes\n");
	assert_prints(LIB AGENT
		      "repository; git init -q --bare ~/remote; "
		      "dev-sandbox --with ssh-agent --host-port 2222 -c 'git commit -qm pushed "
		      "--allow-empty; git push -q forge:remote main; test ! -e ~/.ssh/id'; "
		      "git -C ~/remote log --format=%s main",
		      "pushed");
}

Test(keys, without_the_agent_the_host_is_known_but_no_key_is)
{
	start_servers();
	assert_fails(AGENT "dev-sandbox --net host -- " SSH "true", "Permission denied (publickey");
	assert_fails(AGENT "dev-sandbox -- ssh-add -l", "Could not open a connection");
}

Test(keys, a_host_that_is_accepted_inside_is_known_only_there)
{
	start_servers();
	assert_fails(AGENT "rm ~/.ssh/known_hosts; dev-sandbox --net host --with ssh-agent -- " SSH
			   "true",
		     "Host key verification failed");
	assert_prints(AGENT "inside='dev-sandbox --net host --with ssh-agent --'; $inside " SSH
			    "-o StrictHostKeyChecking=accept-new true; $inside " SSH "echo known; "
			    "test ! -e ~/.ssh/known_hosts",
		      "known");
}

Test(keys, known_hosts_are_in_their_usual_file_and_follow_the_host)
{
	assert_runs("mkdir ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f key; "
		    "echo old.example $(cat key.pub) >~/.ssh/known_hosts");
	assert_runs(
		"for home in --ephemeral ''; do dev-sandbox $home -c 'ssh-keygen -F old.example && "
		"echo own.example $(cat key.pub) >>~/.ssh/known_hosts'; done");
	assert_prints("sed -i s/old/new/ ~/.ssh/known_hosts; grep -o '^[a-z]*' ~/.ssh/known_hosts; "
		      "dev-sandbox -c 'grep -o \"^[a-z]*\" ~/.ssh/known_hosts' | xargs",
		      "new\nnew own");
}

Test(keys, a_link_at_the_sandboxs_ssh_directory_is_not_followed)
{
	start_servers();
	assert_runs("mkdir ~/victim; dev-sandbox -c 'rm -r ~/.ssh; ln -s ~/victim ~/.ssh'");
	assert_fails("dev-sandbox --net host -- " SSH "true", "Permission denied (publickey");
	assert_prints("ls -A ~/victim", "");
}

Test(keys, the_agents_key_is_used_although_its_file_is_not_shared)
{
	start_servers();
	put("~/.ssh/config", "IdentityFile ~/.ssh/work/id\nIdentitiesOnly yes\n");
	assert_prints(AGENT "dev-sandbox --with ssh-agent --host-port 2222 -- " SSH "echo in",
		      "in");
}

Test(keys, ssh_settings_come_only_with_the_agent_and_without_their_variables)
{
	put("~/.ssh/config", "Port 77\nSetEnv TOKEN=made-up\n");
	assert_prints("for with in --with=ssh-agent ''; do "
		      "dev-sandbox $with -- ssh -G host | grep -e '^port ' -e made-up; done",
		      "port 77\nport 22");
}

Test(keys, ssh_reads_included_files_that_root_owns)
{
	sh_admin("own_etc; echo 'Include /etc/ssh/roots/*.conf' >/etc/ssh/ssh_config");
	assert_root_prints("mkdir /etc/ssh/roots; echo 'Port 77' >/etc/ssh/roots/a.conf", "");
	assert_fails("dev-sandbox -c 'echo Include /etc/ssh/roots/a.conf >c; ssh -F c -G host'",
		     "Bad owner or permissions");
	assert_prints("dev-sandbox -- ssh -G host | grep '^port '", "port 77");
}

Test(keys, a_missing_agent_is_mentioned)
{
	assert_exits("dev-sandbox --with ssh-agent -- true", 0, "$SSH_AUTH_SOCK is not set");
	assert_exits("SSH_AUTH_SOCK=~ dev-sandbox --with ssh-agent -- true", 0,
		     "there is none at /home/tester");
}

#define SIGNED "git cat-file commit HEAD | grep -c '^gpgsig' || true"

Test(keys, commits_are_signed_with_the_ssh_agent)
{
	assert_prints(
		LIB
		"repository; start_ssh_agent; git config --global gpg.format ssh; "
		"git config --global user.signingKey ~/.ssh/id; "
		"git config --global commit.gpgSign true; "
		"git config --global gpg.ssh.allowedSignersFile '~/signers'; "
		"echo \"tester@example.com $(cat ~/.ssh/id.pub)\" >~/signers; "
		"dev-sandbox --with ssh-agent -c 'git commit -qm a --allow-empty; "
		"git log --format=%G?; ! grep -rs PRIVATE /run /home' 2>&1; git log --format=%G?",
		"G\nG");
	assert_exits("dev-sandbox -- git commit -qm b --allow-empty", 0, "--with ssh-agent signs");
	assert_prints(SIGNED, "0");
}

Test(keys, commits_are_signed_with_the_gpg_agent)
{
	need("command -v gpg gpg-agent", "gpg");
	own_run_directory();
	assert_runs("dev-sandbox --with gpg-agent -- true");
	assert_prints(LIB "repository; git config --global commit.gpgSign true; "
			  "gpg -q --batch --passphrase '' --quick-gen-key "
			  "'Test Er <tester@example.com>' ed25519; gpgconf --kill gpg-agent; "
			  "dev-sandbox --with gpg-agent -c 'git commit -qm a --allow-empty; "
			  "git log --format=%G?'; git log --format=%G?",
		      "G\nG");
	assert_fails("dev-sandbox --with gpg-agent -- gpg --batch --export-secret-keys | grep .",
		     "Forbidden");
}

Test(keys, of_a_keyring_only_the_users_own_keys_come_along)
{
	need("command -v gpg gpg-agent", "gpg");
	own_run_directory();
	assert_prints(
		"gpg() { command gpg -q --batch --passphrase '' \"$@\"; }; mkdir -m 700 ~/friend; "
		"gpg --homedir ~/friend --quick-gen-key friend@example.com ed25519; "
		"gpg --homedir ~/friend --export | gpg --import; "
		"gpg --quick-gen-key tester@example.com ed25519; "
		"dev-sandbox --with gpg-agent -- gpg -k | grep -o '[a-z]*@example.com'",
		"tester@example.com");
}

Test(keys, gpg_is_not_run_with_settings_from_the_project)
{
	need("command -v gpg gpg-agent", "gpg");
	own_run_directory();
	assert_runs("mkdir -m 700 ~/keys keys; ln -s project/keys ~/link; "
		    "GNUPGHOME=~/keys dev-sandbox --with gpg-agent -- true");
	assert_exits("GNUPGHOME=~/link dev-sandbox --with gpg-agent -- true", 125,
		     "GNUPGHOME must be");
	assert_exits("GNUPGHOME=keys dev-sandbox --with gpg-agent -- true", 125,
		     "GNUPGHOME must be");
}

Test(keys, a_session_that_joins_can_commit_too)
{
	assert_runs(LIB "repository; git config --global commit.gpgSign true; dev-sandbox up; "
			"dev-sandbox exec -- git commit -qm a --allow-empty; dev-sandbox stop");
}

Test(keys, a_worktree_commits_where_its_repository_signs)
{
	assert_runs(
		LIB
		"repository; git commit -qm a --allow-empty; git config commit.gpgSign true; "
		"git worktree add -q ../tree; cd ../tree; dev-sandbox -- git commit -qm b --allow-empty");
}

Test(keys, without_a_key_commits_succeed_and_the_user_is_told_once)
{
	assert_runs(LIB "repository; git config commit.gpgSign true; git config tag.gpgSign true");
	assert_exits("dev-sandbox -- git commit -qm a --allow-empty", 0, "--with gpg-agent signs");
	assert_prints(LIB "start_ssh_agent; dev-sandbox --with ssh-agent -c "
			  "'git commit -qm b --allow-empty && git tag -m c c' 2>&1; " SIGNED,
		      "0");
}
