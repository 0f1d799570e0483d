# The module on a real NixOS. `nix flake check` runs it.
self: {
  name = "dev-sandbox";

  nodes.machine =
    { pkgs, ... }:
    {
      imports = [ self.nixosModules.default ];

      users.users.alice = {
        isNormalUser = true;
        packages = [ pkgs.jq ];
      };

      programs.dev-sandbox = {
        binds = [ "$HOME/shared" ];
        symlinks."/usr/bin/greet" = "${pkgs.hello}/bin/hello";
        envs.AWKWARD = "a \"b\" ; c\nd";
        extraArgs = [
          "--hostname"
          "box"
        ];

        default.enable = true;
        codex = {
          enable = true;
          name = "codexbox";
          agentPackage = pkgs.writeShellScriptBin "codex" "echo stand-in for $DEV_SANDBOX_PROFILE";
        };
      };
    };

  testScript = ''
    import shlex

    def as_alice(script):
        return "su - alice -c " + shlex.quote("mkdir -p project shared && cd project && " + script)

    def inside(script):
        return as_alice("dev-sandbox -c " + shlex.quote(script))

    def prints(command, expected):
        output = machine.succeed(command).strip()
        assert output == expected, f"{command}: {output!r}"

    machine.wait_for_unit("multi-user.target")
    machine.succeed(as_alice("dev-sandbox doctor"))

    with subtest("the project is writable, and the home is out of reach"):
        machine.succeed(as_alice("touch ~/secret"), inside("touch made"), "test -e /home/alice/project/made")
        machine.fail(inside("test -e ~/secret"))
        machine.fail(inside("test -S /nix/var/nix/daemon-socket/socket"))

    with subtest("the system works inside"):
        machine.succeed(inside("/usr/bin/env /bin/sh -c 'grep -q BEGIN /etc/ssl/certs/ca-certificates.crt'"))
        prints(inside("locale charmap"), "UTF-8")
        prints(inside("jq -n 1+1"), "2")

    with subtest("the options arrive"):
        machine.succeed(inside("touch ~/shared/file"), "test -e /home/alice/shared/file")
        prints(inside("/usr/bin/greet -g hi"), "hi")
        prints(inside("printenv AWKWARD"), 'a "b" ; c\nd')
        prints(inside("uname -n"), "box")
        prints(as_alice("codexbox"), "stand-in for codex")
  '';
}
