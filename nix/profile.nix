# Options -> the text of a profile. It needs no nixpkgs, so that the tests can run it anywhere.
{
  binds ? [ ],
  roBinds ? [ ],
  symlinks ? { },
  envs ? { },
  extraArgs ? [ ],
  extraRuntimeInputs ? [ ],
  runCommand ? null,
  settings ? { },
}:

with builtins;

let
  fail = message: throw "dev-sandbox: ${message}";
  matches = pattern: text: match pattern text != null;
  eachOf = set: f: concatMap (name: f name set.${name}) (attrNames set);
  checked = pattern: name: if matches pattern name then name else fail "${toJSON name} is not a valid name";

  text =
    value:
    if isBool value then
      (if value then "yes" else "no")
    else if isInt value then
      toString value
    else
      "${value}";

  quote =
    value:
    ''"${replaceStrings [ "\\" "\"" "\n" "\r" "\t" ] [ "\\\\" "\\\"" "\\n" "\\r" "\\t" ] (text value)}"'';

  # The launcher splits a lone word that has a space in it once more, unless it is a path.
  words =
    list:
    if length list == 1 && matches "[^/~.$].* .*" (text (head list)) then
      quote (quote (head list))
    else
      concatStringsSep " " (map quote list);

  bind =
    key: value:
    if !isList value then
      # Alone, even in quotes, a path with an arrow in it would be read as a pair.
      if matches ".*->.*" value then bind key [ value value ] else "${key} = ${quote value}"
    else if length value == 2 then
      "${key} = ${quote (elemAt value 0)} -> ${quote (elemAt value 1)}"
    else
      fail "${toJSON value} is neither a path nor a pair [ SOURCE TARGET ]";

  # $HOME is the one thing that expands in a variable, and only a path can start with it.
  variable =
    name: value:
    let
      key = checked "[A-Za-z_][A-Za-z0-9_]*" name;
      expanding = replaceStrings [ "$HOME/" "\${HOME}" "$" ] [ "$HOME/" "\${HOME}" "$$" ];
    in
    if matches "[$](HOME|[{]HOME[}])" (text value) then
      section "env-paths" [ "${key} = ~" ]
    else if matches "[$](HOME|[{]HOME[}])/.*" (text value) then
      section "env-paths" [ "${key} = ${quote (expanding (text value))}" ]
    else
      section "env" [ "${key} = ${quote value}" ];

  # Left bare where that is safe, so that "SOURCE -> TARGET" means what it does in a file.
  setting =
    key: value:
    if isList value && (key == "command" || key == "options") then
      [ "${key} = ${words value}" ]
    else if isList value then
      concatMap (setting key) value
    else if matches ".*[\"';#\n\r\t].*| .*|.* " (text value) then
      [ "${key} = ${quote value}" ]
    else
      [ "${key} = ${text value}" ];

  bin = package: "${if package.outputSpecified or false then package else package.bin or package}/bin";

  section = name: lines: if lines == [ ] then [ ] else [ "[${name}]" ] ++ lines;

  lines =
    section "sandbox" (
      # Each line goes to the front of PATH, and the first package must end up there.
      foldl' (rest: package: [ "path = ${quote (bin package)}" ] ++ rest) [ ] extraRuntimeInputs
      ++ (if runCommand == null then [ ] else setting "command" runCommand)
    )
    ++ section "mounts" (
      map (bind "ro") roBinds
      ++ map (bind "rw") binds
      ++ eachOf symlinks (path: target: [ "symlink = ${quote path} -> ${quote target}" ])
    )
    ++ eachOf envs variable
    ++ eachOf settings (
      name: keys:
      section (checked "[A-Za-z_-]+" name) (eachOf keys (key: setting (checked "[^[;#=:\n][^=:\n]*" key)))
    )
    ++ section "sandbox" (if extraArgs == [ ] then [ ] else setting "options" extraArgs);
in
concatStringsSep "\n" ([ "; Written by Nix." ] ++ lines) + "\n"
