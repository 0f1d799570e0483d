dev-sandbox(5)

# NAME

dev-sandbox - profiles, .dev-sandbox.ini and .sandbox.env

# DESCRIPTION

A profile says what a sandbox runs and what it can reach. Profiles, the settings
for all profiles and a project's own settings are INI files of one format:

```
[sandbox]
extends = claude
; runs inside at every start
setup = ./scripts/prepare.sh

[mounts]
rw = ~/.cache/uv
ro = /srv/data -> /data
hide = .env

[env]
EDITOR = nano

[network]
mode = allowlist
allow = *.github.com
```

Saved as _~/.config/dev-sandbox/profiles/work.ini_, this is started by
*dev-sandbox work*. *dev-sandbox --profile work explain* shows the result, with
the file and line behind each part.

# SYNTAX

Each line is a *[*_section_*]*, a _key_ *=* _value_, a comment that starts with *;*
or *#*, or empty. A section may appear more than once. Indentation, a byte order
mark and CRLF line ends make no difference, and no line continues another. In
the names of sections and keys, letter case does not matter and *\_* is the same
as *-*; the names of variables are taken as written.

An unknown section or key, or a value of the wrong kind, stops the launch with
the file and line.

## Lists

Repeating a key that is a list adds to it. Repeating any other replaces its
value. An empty value clears the list, or unsets the key, including what
earlier layers gave. A fragment named by *with* cannot be taken back.

## Comments and quotes

A *;* or *#* after a blank starts a comment. In free text (*[env]* and *setup*)
it could as well be part of the value, so there it is an error unless the value
is quoted.

Quotes around a whole value are removed. Between single quotes everything is
literal. Between double quotes *\\n*, *\\r*, *\\t*, *\\"*, *\\$* and *\\\\* are
escapes. The two sides of *->* and *if* are quoted separately.

```
[env]
GREETING = "two\\nlines ; and a semicolon"
```

*command* and *options* are split into words as a shell would split them, but no
shell runs them.

## Kinds of value

Flag
	*yes*, *true*, *on* or *1*; *no*, *false*, *off* or *0*.

Size
	Bytes, or a number with *K*, *M*, *G* or *T*, which are powers of 1024.

Path
	See EXPANSION. _SOURCE_ *->* _PATH_ puts the host's _SOURCE_ at another path
	inside. _PATH_ *if* _OTHER_, for *private*, applies only where one of the two
	exists.

Pattern
	With *\**, *?* and *[...]* as in a shell. In a path, *\*\** stands for any number
	of directories.

# EXPANSION

A path may start with *~*, and may contain *$*_NAME_, *${*_NAME_*}* and
*${*_NAME_*:-*_DEFAULT_*}*, which take the host's values at each launch. *$$* is a
dollar sign. Quotes do not prevent this. A relative path starts at the project.

A line whose variable is unset or empty is skipped, and so is one whose source
does not exist; *explain* lists them. In *options*, as on the command line, both
are errors.

Nothing is expanded in *[env]*: use *[env-paths]* for a variable that holds a path.
In *command*, only the first word is expanded.

A source may be a chain of symbolic links, which then works inside and shares no
more than its target. A link that a sandbox could have made, and that leads out
of what the sandbox could write, stops the launch.

# LAYERS

Files are read in this order. A later one adds to lists and replaces single
values.

. The shipped profile, in _share/dev-sandbox/profiles/_ of the installation.
. _/etc/dev-sandbox/config.ini_, for every profile.
. _/etc/dev-sandbox/profiles/NAME.ini_.
. _~/.config/dev-sandbox/config.ini_, for every profile.
. _~/.config/dev-sandbox/profiles/NAME.ini_.
. The file that *--profile* names, if it names one.
. The project's _.dev-sandbox.ini_.
. *DEV_SANDBOX_ARGS*, then the command line.

So a file of yours with the name of a shipped profile adds to that profile, and
one with a new name makes a new profile. Each profile has a home of its own.

Every profile extends *base*, directly or by way of *extends*. At each of the
steps above, the profiles that are extended are read before the one that
extends them. Only a profile can use *extends*.

*with* = _NAME_ reads _profiles/with/NAME.ini_ from the same three directories, or
failing that the profile _NAME_. A fragment is read once, before the other lines
of the file that names it, so those outrank it.

# TRUST

The sandbox can write _.dev-sandbox.ini_, and so can whoever wrote the
repository. It is therefore applied only in a version that you have accepted.
All accepted versions are remembered, so switching branches asks nothing twice.

When the file is new, changed or gone, a launch from a terminal shows the
difference and asks. Any other launch stops, until *dev-sandbox trust* has shown
and accepted the file. *--no-project-config* ignores it.

# .SANDBOX.ENV

This file in the project sets variables for the program inside:

```
# a comment
DATABASE_URL=postgres://localhost/dev
export NOTE="quoted as in a profile,
and may span lines"
```

A value without quotes ends at a *#* after a blank. Nothing is expanded, so no
value of the host's can get in this way, and nothing in the file affects
*dev-sandbox* itself. For that reason it needs no acceptance. It outranks the
profiles, and *--env* outranks it. *--no-project-config* ignores it.

# KEYS

@keys@
# FRAGMENTS

These are shipped, for *with* and *--with*.

@fragments@
# SEE ALSO

*dev-sandbox*(1)

The shipped profiles are commented, and are a good start for your own.
